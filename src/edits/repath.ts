import type { Edit } from '../engine/step.ts';
import { asString, mapStrings } from '../session/json.ts';
import { isThinking } from '../session/record/api-blocks.ts';
import { literal } from '../session/search/query.ts';
import { count } from '../session/text/words.ts';

const nameOf = (path: string) => path.split(/[\\/]/).at(-1) ?? '';
const parentOf = (path: string) => path.slice(0, -nameOf(path).length - 1);

/** Rewrites the paths into sessions' folders that move. Its cost does not grow with their number. */
export class PathRewriter {
  /** By the project folder's name and the session's. */
  readonly #moves: Map<string, { from: string; to: string }>;
  readonly #inText: RegExp;
  readonly #inJson: RegExp;

  constructor(folders: readonly { from: string; to: string }[]) {
    const moves = folders.map(({ from, to }) => ({
      id: nameOf(from),
      from: parentOf(from),
      to: parentOf(to),
    }));
    this.#moves = new Map(moves.map((move) => [`${nameOf(move.from)}/${move.id}`, move]));
    const projects = [...new Set(moves.map(({ from }) => literal(nameOf(from))))].join('|');
    // The recorded path may start at another home folder, or use the other slash.
    this.#inText = new RegExp(`([\\\\/])(${projects})(?=\\1([^\\\\/]+)\\1)`, 'g');
    this.#inJson = new RegExp(`(${projects})[\\\\/]+(?=([^\\\\/]+)[\\\\/])`, 'g');
  }

  isNeededIn(json: string): boolean {
    if (json.search(this.#inJson) < 0) return false;
    return [...json.matchAll(this.#inJson)].some(([, project, id]) => this.#moves.has(`${project}/${id}`));
  }

  readonly rewrite = (text: string): string => {
    let [rewritten, done] = ['', 0];
    for (const { 0: found, 1: slash, 2: project, 3: id, index } of text.matchAll(this.#inText)) {
      const move = this.#moves.get(`${project}/${id}`);
      if (!move) continue;
      const end = index + found.length;
      const isWhole = end - move.from.length >= done && text.endsWith(move.from, end);
      rewritten += isWhole
        ? text.slice(done, end - move.from.length) + move.to
        : text.slice(done, index) + slash + nameOf(move.to);
      done = end;
    }
    return rewritten + text.slice(done);
  };
}

export interface Repathing {
  oldCwd: string | undefined;
  newCwd: string;
  paths: PathRewriter;
}

/** Makes a session's lines speak of its new place. */
export function repathEdit({ oldCwd, newCwd, paths }: Repathing): Edit {
  const moveCwd = (cwd: string) =>
    oldCwd && cwd.startsWith(oldCwd) && /^([\\/]|$)/.test(cwd.slice(oldCwd.length))
      ? newCwd + cwd.slice(oldCwd.length)
      : cwd;
  return {
    id: 'move',
    *plan(session) {
      const edits = session.lines.flatMap((line) => {
        if (!line.type) return [];
        const { text } = line;
        const cwd = asString(JSON.parse(text).cwd);
        const hasPaths = paths.isNeededIn(text) && !line.blocks.some(isThinking);
        return hasPaths || (cwd && moveCwd(cwd) !== cwd) ? { line, hasPaths, cwd: cwd && moveCwd(cwd) } : [];
      });
      if (!edits.length) return;
      yield {
        line: edits[0]?.line,
        message: 'lines name the old folder',
        action: `rewrite the paths on ${count(edits.length, 'line')}`,
        apply(draft) {
          draft.release(
            edits.flatMap(({ line, hasPaths }) => (hasPaths ? line : [])),
            'a path in it leads to the new folder',
          );
          for (const { line, hasPaths, cwd } of edits)
            if (hasPaths)
              draft.update(line, (record) => Object.assign(record, mapStrings(record, paths.rewrite), { cwd }));
            else draft.set(line, { cwd });
        },
      };
    },
  };
}
