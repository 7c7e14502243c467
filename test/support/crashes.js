import fs from 'node:fs';
import path from 'node:path';

const STEPS = [
  'writeFileSync',
  'appendFileSync',
  'renameSync',
  'mkdirSync',
  'rmSync',
  'rmdirSync',
  'unlinkSync',
  'cpSync',
];

/** Every file's content by its relative path, with null for a folder. */
export function snapshot(root) {
  const names = fs.existsSync(root) ? fs.readdirSync(root, { recursive: true }).sort() : [];
  const contentOf = (file) => (fs.statSync(file).isDirectory() ? null : fs.readFileSync(file, 'latin1'));
  return Object.fromEntries(names.map((name) => [name.replaceAll(path.sep, '/'), contentOf(path.join(root, name))]));
}

export function putBack(root, state) {
  fs.rmSync(root, { recursive: true, force: true });
  for (const [name, content] of Object.entries(state)) {
    fs.mkdirSync(path.join(root, content === null ? name : path.dirname(name)), { recursive: true });
    // The journal is this process's, and has to look like that of a dead one.
    const file = path.join(root, name.replace(`pending/${process.pid}+`, 'pending/0+'));
    if (content !== null) fs.writeFileSync(file, content, 'latin1');
  }
}

/** Each state in which a kill during `action` could leave `root`. One run gives them all, where real kills take one each. */
export async function crashStates(root, action) {
  const states = new Map();
  const real = STEPS.map((name) => [name, fs[name]]);
  for (const [name, step] of real)
    fs[name] = (...args) => {
      const state = snapshot(root);
      states.set(JSON.stringify(state), state);
      return step(...args);
    };
  await action().finally(() => Object.assign(fs, Object.fromEntries(real)));
  return [...states.values()];
}
