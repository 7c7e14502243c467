import type { Edit } from '../engine/step.ts';
import { asString, mapStrings } from '../session/json.ts';
import { isThinking } from '../session/record/api-blocks.ts';
import { count } from '../session/text/words.ts';

export interface Repathing {
  oldCwd: string | undefined;
  newCwd: string;
  /** The ids of the sessions that move. */
  ids: readonly string[];
  /** A text with the paths into those sessions' folders mended. */
  mendPaths(text: string): string;
}

/** Makes a session's lines speak of its new place. */
export function repathEdit({ oldCwd, newCwd, ids, mendPaths }: Repathing): Edit {
  const moveCwd = (cwd: string) =>
    oldCwd && cwd.startsWith(oldCwd) && /^([\\/]|$)/.test(cwd.slice(oldCwd.length))
      ? newCwd + cwd.slice(oldCwd.length)
      : cwd;
  const intoFolder = new RegExp(`(${ids.map((id) => id.replace(/\W/g, '.')).join('|')})[\\\\/]`);
  return {
    id: 'move',
    *plan(session) {
      const edits = session.lines.flatMap((line) => {
        if (!line.type) return [];
        const { text } = line;
        const cwd = asString(JSON.parse(text).cwd);
        const hasPaths = intoFolder.test(text) && !line.blocks.some(isThinking);
        return hasPaths || (cwd && moveCwd(cwd) !== cwd) ? { line, hasPaths, cwd: cwd && moveCwd(cwd) } : [];
      });
      if (!edits.length) return;
      yield {
        line: edits[0]?.line,
        message: 'lines name the old folder',
        action: `mend the paths on ${count(edits.length, 'line')}`,
        apply(draft) {
          for (const { line, hasPaths, cwd } of edits)
            draft.update(line, (record) => Object.assign(record, hasPaths && mapStrings(record, mendPaths), { cwd }));
        },
      };
    },
  };
}
