import type { Subject } from '../api.ts';
import type { Filing } from '../session/file/filing.ts';
import { type History, loadSession } from '../session/file/load.ts';
import { bufferSource } from '../session/file/source.ts';
import { Refusal } from '../session/refusal.ts';
import type { Session } from '../session/resume/session.ts';
import { labelOf } from '../session/resume/title.ts';
import { type FilingReader, filingReader } from '../store/filing.ts';
import { defaultConfigDir, homeOf, isInProjectFolder, ownerOf, realPath, stemOf } from '../store/layout.ts';
import { OpenFile, withFile } from '../store/open-file.ts';

/** A session file's path, or its bytes. */
export type Input = string | Uint8Array;

export interface InputOptions {
  configDir?: string | undefined;
  /** Shared by the files of one run. */
  readFiling?: FilingReader | undefined;
}

export interface Loaded {
  session: Session;
  subject: Subject;
  file?: OpenFile;
  filing?: Filing | undefined;
}

function subjectOf(session: Session, { path, size, stats }: OpenFile): Subject {
  const { titles, cwd, folders, sessionId } = labelOf(session);
  const subagentOf = ownerOf(path, sessionId);
  return {
    path,
    id: stemOf(path),
    title: titles[0],
    project: homeOf(path, folders) ?? cwd,
    subagentOf,
    bytes: size,
    modified: stats.mtime.toISOString(),
  };
}

/** Where a copy is to go. Undefined where `out` is not given, or is the loaded file itself. */
export const copyPathFor = ({ file }: Loaded, out: string | undefined) =>
  out && !(file && realPath(out) === realPath(file.path)) ? out : undefined;

function refuseEmpty(session: Session) {
  if (session.isEmpty) throw new Refusal('the file is empty');
}

/** Loads a session, which stays readable only while `use` runs. */
export async function withSession<T>(
  input: Input | OpenFile,
  history: History,
  options: InputOptions,
  use: (loaded: Loaded) => Promise<T>,
): Promise<T> {
  if (typeof input === 'string') return withFile(input, (file) => withSession(file, history, options, use));
  if (!(input instanceof OpenFile)) {
    const source = bufferSource(input);
    const session = loadSession(source, history);
    refuseEmpty(session);
    return use({ session, subject: { title: labelOf(session).titles[0], bytes: source.size } });
  }
  const session = loadSession(input, history);
  // The client leaves empty files in its project folders.
  if (!isInProjectFolder(input.path)) refuseEmpty(session);
  const readFiling = options.readFiling ?? filingReader(options.configDir ?? defaultConfigDir());
  return use({ session, subject: subjectOf(session, input), file: input, filing: await readFiling(input) });
}
