import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { convert, diagnose, move } from '../../src/index.ts';
import { deliver } from '../../src/operations/deliver.ts';
import { repair } from '../../src/operations/fix.ts';
import { recentBackups } from '../../src/operations/history.ts';
import { recover } from '../../src/operations/recover.ts';
import { trim } from '../../src/operations/trim.ts';
import { undo } from '../../src/operations/undo.ts';
import { longChat } from '../support/chat-builder.js';
import { crashStates, putBack } from '../support/crashes.js';
import { cdce, configDir, filesUnder, folder, home, install, read, sentTags, write } from '../support/harness.js';
import { family, goOn, openInClient, projects, wordySession } from '../support/projects.js';

const options = () => ({ configDir: configDir() });
const fixBoth = ({ agent, file }) =>
  deliver('fix', options(), async (delivery) => [await repair(agent, { delivery }), await repair(file, { delivery })]);
const moveAll = (families) =>
  move(
    families.map(({ file }) => file),
    { cwd: folder('new') },
  );

/** Each prepares the config folder, and returns the change. */
const CHANGES = {
  'fix of a session and its subagent': () => fixBoth.bind(null, family()),
  'trim, with its transcript and media': () => trim.bind(null, install(wordySession()), { maxTokens: 2000 }),
  'move of two sessions': () => moveAll.bind(null, [family('a'), family('b')]),
  'import with a transcript': () =>
    convert.bind(null, write(home('a.json'), longChat('a', 8, 1800)), { maxTokens: 2000 }),
  async 're-import with a transcript'() {
    await convert(write(home('a.json'), longChat('a', 8, 1800)), { maxTokens: 2000 });
    return () => convert(write(home('a.json'), longChat('a', 10, 1800)), { maxTokens: 2000 });
  },
  async 'undo of a trim'() {
    const file = install(wordySession());
    await trim(file, { maxTokens: 2000 });
    return () => undo([file], options());
  },
  async 'undo of a move'() {
    const [{ to }] = await moveAll([family('a'), family('b')]);
    return () => undo([to], options());
  },
};

/** The sessions, and what cdce keeps about them, without the times in its names. */
const everything = () => ({
  projects: projects(),
  undoable: recentBackups(configDir()).map(({ command }) => command),
  kept: filesUnder(path.join(configDir(), 'cdce')).map((name) => name.replace(/\d{8}T\d+Z/, '')),
});

async function expectAllOrNothing(change) {
  const before = everything();
  const states = await crashStates(configDir(), change);
  const after = everything();
  expect(after).not.toEqual(before);
  const outcomes = new Set();
  for (const state of states) {
    putBack(configDir(), state);
    const again = await crashStates(configDir(), () => recover(configDir()));
    const settled = everything();
    expect([before, after]).toContainEqual(settled);
    const isNew = JSON.stringify(settled) === JSON.stringify(after);
    outcomes.add(isNew);
    // A recovery that has files to put back, or a change to finish, is itself killed at each of its steps.
    for (const second of Object.values(state).some((content) => content?.includes('{"plan"')) ? again : []) {
      putBack(configDir(), second);
      await recover(configDir());
      expect(everything()).toEqual(settled);
    }
  }
  expect(outcomes).toEqual(new Set([false, true]));
}

describe('a kill at any step, and at any step of the recovery, leaves all old or all new', () => {
  test.each(Object.keys(CHANGES))('%s', async (name) => expectAllOrNothing(await CHANGES[name]()));

  test('move to another file system', async ({ onTestFinished }) => {
    const rename = fs.renameSync;
    const crossing = vi.spyOn(fs, 'renameSync').mockImplementation((from, to) => {
      if (path.dirname(from) === path.dirname(to)) return rename(from, to);
      throw Object.assign(new Error('cross-device link'), { code: 'EXDEV' });
    });
    onTestFinished(() => crossing.mockRestore());
    await expectAllOrNothing(moveAll.bind(null, [family()]));
  });
});

describe('between the kill and the recovery', () => {
  const sessionFiles = () => filesUnder(path.join(configDir(), 'projects')).filter((name) => name.endsWith('.jsonl'));
  const at = (name) => path.join(configDir(), 'projects', name);

  test.each(['fix of a session and its subagent', 'move of two sessions', 'undo of a trim'])(
    'what a client appends is kept once, and sent: %s',
    async (name) => {
      const states = await crashStates(configDir(), await CHANGES[name]());
      for (const state of states.filter((one) => Object.values(one).some((content) => content?.includes('{"plan"')))) {
        putBack(configDir(), state);
        const count = sessionFiles().length;
        for (const file of sessionFiles()) goOn(at(file), { isSidechain: file.includes('agent-') });
        const again = await crashStates(configDir(), () => recover(configDir()));
        for (const second of again.filter((_, step) => step % 3 === 0)) {
          putBack(configDir(), second);
          await recover(configDir());
          expect(sessionFiles()).toHaveLength(count);
          expect(new Set(sessionFiles().map((file) => file.split('/')[0])).size).toBe(1);
          for (const text of sessionFiles().map((file) => read(at(file))))
            expect([text.match(/say-90\d/g), sentTags(text).slice(-2)]).toEqual(Array(2).fill(['say-901', 'say-902']));
        }
      }
    },
  );

  async function halfMoved() {
    const families = [family('a'), family('b')];
    const before = projects();
    const states = await crashStates(configDir(), () => moveAll(families));
    const isMoved = (state, { id }) => Object.keys(state).some((name) => name.endsWith(`-new/${id}.jsonl`));
    const state = states.find((one) => isMoved(one, families[0]));
    putBack(configDir(), state);
    return { before, state, first: families[0] };
  }

  test('any command settles it, and says so; the library does too', async () => {
    const { before, state, first } = await halfMoved();
    for (const args of [
      ['doctor', '--all'],
      ['undo', '--list'],
      ['fix', first.id, '--dry-run'],
    ]) {
      expect([cdce(args).stderr, projects()]).toEqual(['cdce: an interrupted `move` was rolled back\n', before]);
      putBack(configDir(), state);
    }
    await diagnose(first.file);
    expect(projects()).toEqual(before);
  });

  test('a session that is open in its new place waits for its client, and so does every write', async () => {
    const { before, first } = await halfMoved();
    const [half, entry] = [projects(), openInClient(first.id)];
    expect(cdce(['doctor', '--all'])).toMatchObject({ status: 1, stderr: expect.stringContaining('open in Claude') });
    expect([cdce(['fix', '--all']).status, projects()]).toEqual([2, half]);
    fs.rmSync(entry);
    await recover(configDir());
    expect(projects()).toEqual(before);
  });

  test('a session whose old place is taken stays in the new one, with its folder, and is named', async () => {
    const { before, first } = await halfMoved();
    const ofFirst = (state) => Object.entries(state).filter(([name]) => name.includes(first.id));
    const others = (state) => Object.entries(state).filter(([name]) => !name.includes(first.id) && name.includes('/'));
    write(first.file, '{"type":"last-prompt"}\n');
    const half = projects();
    const [told] = await recover(configDir());
    expect([ofFirst(projects()), others(projects())]).toEqual([ofFirst(half), others(before)]);
    expect(told).toContain(`-new${path.sep}${first.id}.jsonl stays there`);
  });

  test('a file that something else has rewritten stays, and so does its backup', async () => {
    const one = family();
    const old = read(one.agent);
    const states = await crashStates(configDir(), () => fixBoth(one));
    putBack(
      configDir(),
      states.find((state) =>
        Object.entries(state).some(([name, text]) => name.endsWith('agent-a.jsonl') && text !== old),
      ),
    );
    write(one.agent, 'mine');
    const [told] = await recover(configDir());
    expect([read(one.agent), read(path.join(told.split('; see ')[1], '1.bak'))]).toEqual(['mine', old]);
  });
});
