import fs from 'node:fs';
import path from 'node:path';
import type { ScrubbedFile } from '../../api.ts';
import type { Format } from '../../edits/scrub/search.ts';
import { isUuid } from '../../session/record/ids.ts';
import { Refusal } from '../../session/refusal.ts';
import { cacheDir } from '../../store/cache.ts';
import { describeFailure, ifExists } from '../../store/failure.ts';
import { subagentFinder } from '../../store/find.ts';
import { companionDir, projectsDir, realEntry, realPath, stemOf } from '../../store/layout.ts';
import { statsOf } from '../../store/open-file.ts';
import { pendingDir } from '../../store/pending.ts';
import { pastesOf, promptHistoryFile } from '../../store/prompt-history.ts';
import { filesUnder } from '../../store/scope.ts';
import { isUndoRecord, type Version, versionsAmong } from '../../store/versions.ts';

/** A file that may hold a secret. */
export interface Holding {
  /** With symbolic links resolved. */
  path: string;
  role: ScrubbedFile['role'];
  /** Undefined for media, which cannot be edited. */
  format: Format | undefined;
  /** It is a session, a subagent's file, or a backup of one. */
  isSession: boolean;
  /** It belongs to a target, so the rules look for secrets in it. */
  isTargeted: boolean;
  /** cdce acts on the paths and words in it, and keeps no conversation there. */
  isState?: boolean;
  /** The session that it is, or lies in the folder of. */
  session?: string | undefined;
}

const MEDIA = /\.(?:png|jpe?g|gif|webp|pdf|zip|gz|bin)$/i;
const OUTPUT = /[\\/](?:tool-results|trimmed)[\\/][^\\/]+$/;

const isUnder = (folder: string, file: string) => file.startsWith(folder + path.sep);

function formatOf(file: string): Format | undefined {
  if (MEDIA.test(file)) return undefined;
  return /\.json(?:l|$)|\.(?:bak|tmp)$/.test(path.basename(file)) && !OUTPUT.test(file) ? 'records' : 'text';
}

const isSessionName = (file: string) => path.basename(file).includes('.jsonl') && !OUTPUT.test(file);
const isFile = (file: string) => statsOf(file)?.isFile() ?? false;

/** The files of the config folder and of the targets, each with its part in a scrub. */
export class Holdings {
  readonly #byPath = new Map<string, Holding>();
  readonly #names = new Map<string, string[]>();
  readonly #subagents = subagentFinder();
  readonly #configDir: string;
  versions = new Map<string, Version[]>();
  /** By path, why a folder could not be listed or a file cannot be opened. */
  readonly unreachable = new Map<string, string>();

  /** With no `targets`, every session is one. */
  constructor(configDir: string, targets: readonly string[] | undefined) {
    this.#configDir = realPath(configDir);
    for (const file of targets ?? []) this.adopt(file, true);
    const [projects, own] = [projectsDir(this.#configDir), path.join(this.#configDir, 'cdce')];
    const history = promptHistoryFile(this.#configDir);
    if (isFile(history))
      this.#set(history, { role: 'history', format: 'records', isSession: false, isTargeted: !targets });
    if (isFile(history)) this.#addPastes(targets);
    this.lookAtOwn(!targets);
    // By default the client keeps its state beside the config folder.
    for (const file of [...filesUnder(this.#configDir), `${configDir}.json`]) {
      if (isUnder(own, file)) continue;
      if (statsOf(file)?.isDirectory()) this.unreachable.set(file, 'the folder cannot be read');
      const [project = '', name = '', ...below] = isUnder(projects, file)
        ? path.relative(projects, file).split(path.sep)
        : [];
      const isOfSession = name !== '' && !(name === 'memory' && below.length);
      const session = isOfSession ? path.join(projects, project, below.length ? `${name}.jsonl` : name) : undefined;
      if (session && !targets) this.#addPart(file, session, true);
      else if (!this.#byPath.has(realPath(file)))
        this.#add(file, {
          role: 'other',
          format: formatOf(file),
          isSession: isSessionName(file),
          isTargeted: false,
          session,
        });
    }
  }

  get all(): Holding[] {
    return [...this.#byPath.values()];
  }

  /** Takes in a session with all that goes with it: its folder, its subagents, and the copies that are set aside. */
  adopt(file: string, isTargeted: boolean): void {
    const [folder, stem] = [path.dirname(file), stemOf(file)];
    const names = this.#names.get(folder) ?? ifExists(() => fs.readdirSync(folder)) ?? [];
    this.#names.set(folder, names);
    const isNamedAfter = (name: string) =>
      isUuid(stem) ? name.includes(stem) : name.startsWith(`${path.basename(file)}.`);
    const beside = names.filter(isNamedAfter).map((name) => path.join(folder, name));
    for (const part of new Set([companionDir(file), ...beside, ...this.#subagents.loose(file)]))
      for (const one of isFile(part) ? [part] : filesUnder(part)) this.#addPart(one, file, isTargeted);
    if (isFile(file))
      this.#set(file, { role: 'session', format: 'records', isSession: true, isTargeted, session: file });
    else this.#gone.add(realPath(file));
    // Older clients list each session's first prompt there.
    const index = path.join(folder, 'sessions-index.json');
    if (names.includes(path.basename(index)))
      this.#set(index, { role: 'side file', format: 'records', isSession: false, isTargeted: false });
  }

  /** Targets that only their backups still know. */
  readonly #gone = new Set<string>();

  /** Lists cdce's own files afresh, as they stay only while its lock is held. */
  lookAtOwn(isAllTargeted = false): Holding[] {
    const folder = path.join(this.#configDir, 'cdce');
    const passed = [pendingDir(this.#configDir), cacheDir(this.#configDir)];
    const files = filesUnder(folder).filter((file) => !passed.some((other) => isUnder(other, file)));
    this.versions = versionsAmong(files);
    const origins = new Map(
      [...this.versions].flatMap(([file, versions]) =>
        versions.map(({ backup, isSession }) => [backup, { file, isSession }]),
      ),
    );
    for (const [key, { role }] of this.#byPath) if (role === 'cdce') this.#byPath.delete(key);
    for (const file of files) {
      const origin = origins.get(file);
      const isOfTarget = origin && (this.#byPath.get(origin.file)?.isTargeted || this.#gone.has(origin.file));
      this.#add(file, {
        role: 'cdce',
        format: origin?.isSession ? 'records' : formatOf(origin?.file ?? file),
        isSession: origin?.isSession ?? false,
        isTargeted: isAllTargeted || Boolean(isOfTarget),
        isState: isUndoRecord(file) || /\.(?:json|sh)$/.test(file),
      });
    }
    return this.all.filter(({ role }) => role === 'cdce');
  }

  /** A paste is part of its prompt. A link there leads to a file of the user's. */
  #addPastes(targets: readonly string[] | undefined): void {
    const ids = targets && new Set(targets.map(stemOf));
    const pastes = new Map<string, boolean>();
    try {
      for (const [file, id] of pastesOf(this.#configDir)) pastes.set(file, pastes.get(file) || (ids?.has(id) ?? true));
    } catch (error) {
      throw new Refusal(`${promptHistoryFile(this.#configDir)}: ${describeFailure(error)}. Nothing was changed`);
    }
    for (const [file, isTargeted] of pastes) {
      const role = realPath(file) === realEntry(file) ? 'side file' : 'other';
      this.#add(file, { role, format: 'text', isSession: false, isTargeted });
    }
  }

  /** A link in a session's folder may lead to a file of the user's, which is not cdce's to change. */
  #addPart(file: string, session: string, isTargeted: boolean): void {
    const isSession = isSessionName(file);
    const isInside = isSession || isUnder(realPath(path.dirname(session)), realPath(file));
    const role = !isInside ? 'other' : isSession ? 'session' : 'side file';
    const holding = {
      role,
      format: formatOf(file),
      isSession,
      isTargeted: isTargeted && isInside,
      ...(isInside && { session }),
    } as const;
    if ((this.#byPath.get(realPath(file))?.role ?? 'other') === 'other') this.#add(file, holding);
  }

  #add(file: string, holding: Omit<Holding, 'path'>): void {
    if (isFile(file)) this.#set(file, holding);
    else if (file.includes('\ufffd') && !statsOf(file))
      this.unreachable.set(file, 'its name is not UTF-8; rename it, and scrub again');
  }

  #set(file: string, holding: Omit<Holding, 'path'>): void {
    const real = realPath(file);
    this.#byPath.set(real, { ...holding, path: real });
  }
}
