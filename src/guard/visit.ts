import fs from 'node:fs';
import path from 'node:path';
import { asObject, asString, tryParse } from '../session/json.ts';
import { Refusal } from '../session/refusal.ts';
import { type Entry, runningEntries } from '../store/clients.ts';
import { filedAs, stemOf } from '../store/layout.ts';
import { isRunning, markOf } from '../store/processes.ts';
import type { Due, State } from './state.ts';

/** One call of a hook. */
export interface Visit {
  /** `load`: the client has just read the file. `prompt`: one is about to be sent. `reply`: a turn has ended. */
  moment: 'load' | 'prompt' | 'reply' | 'other';
  /** How the session began, at `SessionStart`. */
  source: unknown;
  id: string;
  path: string;
  pid: number;
  entry: Entry | undefined;
  /** The context window, where the client states it. */
  window: number | undefined;
}

const MOMENTS = new Map<unknown, Visit['moment']>([
  ['SessionStart', 'load'],
  ['UserPromptSubmit', 'prompt'],
  ['Stop', 'reply'],
]);

/** `parent` is the pid that started the hook's shell: the client, unless a wrapper or Git Bash stands between. */
export function readVisit(input: string, parent: number, { configDir, due }: State): Visit {
  const { session_id, transcript_path, hook_event_name, source, context_window } =
    asObject(tryParse(input.trim())) ?? {};
  const [id = '', named = ''] = [asString(session_id), asString(transcript_path)];
  if (!/^[\w-]{1,100}$/.test(id) || !path.isAbsolute(named) || stemOf(named) !== id)
    throw new Refusal("a hook's input was not JSON with a session_id and its transcript_path");
  const entries = runningEntries(configDir);
  const entry = entries.find(({ pid }) => pid === parent) ?? entries.find(({ sessionId }) => sessionId === id);
  // A session that is resumed from another project's folder stays where it is.
  const elsewhere = () => (source === 'resume' ? filedAs(id, configDir) : due.get(id)?.path);
  return {
    moment: (source !== 'compact' && MOMENTS.get(hook_event_name)) || 'other',
    source,
    id,
    path: fs.existsSync(named) ? named : (elsewhere() ?? named),
    pid: entry?.pid ?? parent,
    entry,
    window: Number(asObject(context_window)?.context_window_size) || undefined,
  };
}

function startWatcher(pid: number, folder: string) {
  const { spawn } = process.getBuiltinModule('node:child_process');
  const watcher = spawn(process.execPath, [path.join(import.meta.dirname, 'watcher.js'), String(pid)], {
    // It outlives the client's terminal, and holds neither its pipes nor its project's folder.
    detached: true,
    stdio: 'ignore',
    windowsHide: true,
    cwd: path.parse(folder).root,
    env: { ...process.env, CLAUDE_CONFIG_DIR: folder },
  });
  watcher.unref();
  return markOf(watcher.pid ?? 0);
}

/** Where the session is a copy that the guard offered, it is a spare no more. Returns its original. */
function takeUp({ id, path: file }: Visit, { due, known }: State): string | undefined {
  const original = due.entries().find(([, { copy }]) => copy?.path === file)?.[1].path;
  if (!original) return undefined;
  known.update(id, { path: file, twin: original });
  known.update(stemOf(original), { path: original, twin: file });
  return original;
}

/** A fork can be written before its client's entry, and the session that it left repaired before the next hook. */
const JUST_NOW_MS = 10_000;

/** For a new file that may be a fork: where the client came from, and the copy that it was offered there. */
function inheritance({ source, path: file, entry }: Visit, previous: string | undefined, state: State): Partial<Due> {
  const born = fs.statSync(file, { throwIfNoEntry: false })?.birthtimeMs ?? Date.now();
  if (source === 'clear' || born < (entry?.startedAt ?? 0) - JUST_NOW_MS) return {};
  const [left, known] = [state.due.get(previous ?? ''), state.known.get(previous ?? '')];
  if (left?.loading) return { origin: { path: left.path, loading: left.loading, copy: left.copy } };
  if (known?.repairedAt && known.repairedAt > Date.now() - JUST_NOW_MS) return { origin: { path: known.path } };
  return source === 'fork' ? { origin: {} } : {};
}

/** Notes that the client is in this session now, and sees that a watcher waits for it to leave. */
export function enter(visit: Visit, state: State): Due {
  const { id: sessionId, pid, path: file } = visit;
  const [seen, due] = [state.clients.get(pid), state.due.get(sessionId)];
  const isSeen = seen && isRunning(seen);
  // In this order, a watcher never finds a copy spare that is in use, nor a due session free that is open.
  const original = due ? undefined : takeUp(visit, state);
  const entered = due ?? {
    path: file,
    original,
    ...(!original && inheritance(visit, isSeen ? seen.sessionId : undefined, state)),
  };
  if (!isSeen || seen.sessionId !== sessionId) state.clients.update(pid, { ...markOf(pid), sessionId });
  if (!due) state.due.update(sessionId, entered);
  if (!(isSeen && seen.watcher && isRunning(seen.watcher)))
    state.clients.update(pid, { pid, sessionId, watcher: startWatcher(pid, state.configDir) });
  return entered;
}
