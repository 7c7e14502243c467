import { crc32 } from 'node:zlib';
import { asObject, asString, type JsonObject } from '../../session/json.ts';
import { type Citation, citationsIn, withNumberedSources } from './citations.ts';
import { blocksOf, toolsOf } from './content.ts';
import type { Message } from './schema.ts';
import { type Effect, EVERYTHING, effectsOf, pathsInCode } from './shell.ts';
import { TrustedFiles } from './trusted-files.ts';

/** An artifact, a widget or a created file, in its final state on a branch. */
export interface Artifact {
  /** Unlike any other's in the chat. */
  id: string;
  /** An artifact's title, or a file's path. */
  name: string;
  isFile: boolean;
  extension: string;
  content: string;
  citations: Citation[];
  /** A shell command may have changed it, or an edit did not find its old text. */
  mayBeStale: boolean;
  /** It was moved to another path. */
  isMoved: boolean;
  /** The calls that made it what it is. */
  calls: JsonObject[];
}

const EXTENSIONS: Record<string, string> = {
  'text/html': 'html',
  'text/markdown': 'md',
  'image/svg+xml': 'svg',
  'application/vnd.ant.react': 'jsx',
  'application/vnd.ant.mermaid': 'mmd',
  python: 'py',
  javascript: 'js',
  typescript: 'ts',
  bash: 'sh',
  rust: 'rs',
  ruby: 'rb',
  csharp: 'cs',
  kotlin: 'kt',
  markdown: 'md',
};

function extensionOf({ type, language }: JsonObject): string | undefined {
  const known = [language, type]
    .map((key) => (Object.hasOwn(EXTENSIONS, String(key)) ? EXTENSIONS[String(key)] : undefined))
    .find(Boolean);
  return known ?? /^[a-z]{1,8}$/.exec(asString(language) ?? '')?.[0];
}

/** Numbers can go into prose, but would break code. */
const isProse = (extension: string | undefined) => (extension ?? 'txt') === 'txt' || extension === 'md';
export const holdsProse = (input: JsonObject) => isProse(extensionOf(input));

export const finalText = ({ content, citations, extension }: Artifact) =>
  isProse(extension) ? withNumberedSources(content, citations) : content;

export const fileId = (file: string) => `file:${file}`;

const baseName = (file: string) => file.slice(file.lastIndexOf('/') + 1);

export interface Fetched {
  name: string;
  crc32: number;
}

/** Stands for the calls that made a file whose text is not known. */
const UNSEEN: JsonObject = {};

class Replay {
  readonly made = new Map<string, Artifact>();
  /** The files by the last part of their path, which is how a command may name them. */
  readonly #byName = new Map<string, Set<string>>();
  readonly #folders = new Set<string>();
  readonly #trusted = new TrustedFiles<Artifact>();
  #call: JsonObject = {};
  #message = '';
  #hasErrors = false;
  #widgets = 0;

  play(messages: readonly Message[]): this {
    for (const message of messages) {
      for (const block of message.isHuman ? [] : blocksOf(message)) {
        const input = asObject(block.input);
        if (input) this.#take(message, block, input);
      }
    }
    return this;
  }

  /** From here on the file is known to be there and right. Its text is known only if the replay has that checksum. */
  trust({ name, crc32: sum }: Fetched): Artifact {
    const { content = '', calls = [] } = this.made.get(fileId(name)) ?? {};
    const isSeen = calls.length > 0 && crc32(content) === sum;
    return Object.assign(this.#writeFile(name, content), { calls: isSeen ? [...calls] : [UNSEEN] });
  }

  #take(message: Message, call: JsonObject, input: JsonObject): void {
    const tool = String(call.name);
    const hasFailed = () => this.#hasErrors && toolsOf(message).results.get(call)?.is_error === true;
    if (this.#message !== message.uuid) this.#hasErrors = blocksOf(message).some((block) => block.is_error === true);
    this.#call = call;
    this.#message = message.uuid;
    const file = asString(input.path ?? input.file_path) ?? '';
    if (tool === 'bash_tool' || tool === 'Bash') {
      const command = asString(input.command) ?? '';
      if (this.#mayMatter(command)) this.#shell(effectsOf(command), hasFailed);
    } else if (tool === 'create_file' || tool === 'Write') {
      const content = asString(input.file_text ?? input.content);
      if (content !== undefined && !hasFailed()) this.#writeFile(file, content);
    } else if (tool === 'str_replace' || tool === 'Edit') {
      if (!hasFailed()) this.#edit(this.made.get(this.#idOf(file)), input);
    } else if (tool === 'artifacts') {
      if (!hasFailed()) this.#artifact(input);
    } else if (tool.endsWith('show_widget') && typeof input.widget_code === 'string') {
      const extension = /^\s*<svg/.test(input.widget_code) ? 'svg' : 'html';
      this.#put(`widget:${++this.#widgets}`, asString(input.title) || 'widget', extension, input.widget_code);
    }
  }

  /** While no file can be put in doubt, a command that makes none is spared the reading. */
  #mayMatter(command: string): boolean {
    const mayWrite = command.includes('<<') && /\b(cat\s*[>|<]|tee\s)/.test(command);
    return this.#trusted.size > 0 || mayWrite || (this.#byName.size > 0 && /\b(cp|mv) /.test(command));
  }

  #put(id: string, name: string, extension: string, content: string, citations: Citation[] = []): Artifact {
    const [isFile, calls] = [id.startsWith(fileId('')), [this.#call]];
    const artifact = { id, name, isFile, extension, content, citations, mayBeStale: false, isMoved: false, calls };
    this.made.set(id, artifact);
    return artifact;
  }

  #artifact(input: JsonObject) {
    const id = `artifact:${asString(input.id) ?? ''}`;
    const [earlier, content] = [this.made.get(id), asString(input.content)];
    if (input.command === 'update') return this.#edit(earlier, input);
    if (content === undefined) return;
    const name = asString(input.title) || earlier?.name || asString(input.id) || 'untitled';
    const extension = extensionOf(input) ?? earlier?.extension ?? 'txt';
    this.#put(id, name, extension, content, citationsIn(input.md_citations, content));
  }

  #named(file: string): Artifact[] {
    const ids = this.#byName.get(baseName(file));
    return ids ? [...ids].flatMap((id) => this.made.get(id) ?? []) : [];
  }

  /** The shell's folder is not known, so a relative path stands for the one file that ends in it. */
  #idOf(file: string): string {
    const [only, other] = file.startsWith('/') ? [] : this.#named(file).filter(({ name }) => name.endsWith(`/${file}`));
    return only && !other ? only.id : fileId(file);
  }

  #writeFile(file: string, content: string): Artifact {
    const [id, name] = [this.#idOf(file), baseName(file)];
    const replaced = this.made.get(id);
    if (replaced) this.#trusted.delete(replaced);
    this.#folders.add(file.slice(0, -name.length - 1));
    this.#byName.set(name, (this.#byName.get(name) ?? new Set<string>()).add(id));
    const written = this.#put(id, replaced?.name ?? (file || 'untitled'), 'txt', content);
    this.#trusted.add(written);
    return written;
  }

  #edit(artifact: Artifact | undefined, input: JsonObject) {
    if (!artifact) return;
    const old = asString(input.old_str ?? input.old_string);
    const replacement = asString(input.new_str ?? input.new_string) ?? '';
    const at = old ? artifact.content.indexOf(old) : -1;
    artifact.calls.push(this.#call);
    artifact.mayBeStale ||= at < 0;
    if (!old || at < 0) return;
    artifact.content = artifact.content[input.replace_all ? 'replaceAll' : 'replace'](old, () => replacement);
    for (const citation of artifact.citations)
      if (citation.end && citation.end > at)
        citation.end = Math.max(citation.end, at + old.length) + replacement.length - old.length;
    artifact.citations = artifact.citations.concat(citationsIn(input.md_citations, artifact.content));
  }

  #shell(effects: Effect[], hasFailed: () => boolean) {
    for (const effect of effects) {
      if (effect.kind === 'touch') this.#doubt(effect.paths);
      else if (effect.kind === 'run') this.#run(effect.script);
      else if (effect.kind === 'copy') this.#copy(effect, hasFailed());
      else {
        const source = effect.appends ? this.made.get(this.#idOf(effect.path)) : undefined;
        // A command that failed may have stopped before the write, or after it.
        const isDoubtful = hasFailed() || (effect.appends && !source);
        this.#derive(effect.path, source, effect.text, effect.isSure, isDoubtful);
      }
    }
  }

  #copy({ from, to, moves, isSure }: Extract<Effect, { kind: 'copy' }>, hasFailed: boolean) {
    const source = this.made.get(this.#idOf(from));
    const target = this.#folders.has(to) && source ? `${to}/${baseName(from)}` : to;
    if (!source || source.isMoved) return this.#doubt(moves ? [from, target] : [target]);
    if (this.#idOf(target) === source.id) return;
    this.#derive(target, source, '', isSure, hasFailed);
    if (!moves) return;
    source.isMoved = isSure && !hasFailed;
    this.#doubt([source.name]);
  }

  /** Writes a file from another and a text. A write that may not have run replaces nothing. */
  #derive(file: string, source: Artifact | undefined, text: string, isSure: boolean, isDoubtful: boolean) {
    if (!isSure && this.made.has(this.#idOf(file))) return this.#doubt([file]);
    const written = this.#writeFile(file, (source?.content ?? '') + text);
    if (source) written.calls = source.calls.concat(written.calls);
    written.mayBeStale = !isSure || isDoubtful || Boolean(source?.mayBeStale);
  }

  /** A script reaches what it names. One whose text is not known, or that loads another of the chat's, reaches anything. */
  #run(file: string) {
    if (!this.#trusted.size) return;
    const script = this.made.get(this.#idOf(file));
    if (!script || script.mayBeStale || script.calls[0] === UNSEEN) return this.#doubt([EVERYTHING]);
    const [paths, extension] = [pathsInCode(script.content), /\.\w+$/.exec(script.name)?.[0] ?? ''];
    const isOther = (word: string) =>
      [word, word + extension].some(
        (name) => name.endsWith(extension) && this.#byName.has(baseName(name)) && baseName(name) !== baseName(file),
      );
    this.#doubt(paths.some(isOther) ? [EVERYTHING] : paths, script);
  }

  #doubt(paths: readonly string[], except?: Artifact) {
    for (const path of paths) {
      for (const file of this.#trusted.reachedBy(path)) {
        if (file === except) continue;
        file.mayBeStale = true;
        this.#trusted.delete(file);
      }
    }
  }
}

/** Replays every creation and edit along the branch. Calls that failed changed nothing. */
export const replayArtifacts = (messages: readonly Message[]): Artifact[] => [
  ...new Replay().play(messages).made.values(),
];

/** What later messages did to a fetched file: nothing; perhaps something; or something that the replay has. */
export type Standing = 'current' | 'outdated' | 'superseded';

/** The standing of each of these files, which were fetched when the branch had only its first `seen` messages. */
export function standingsOf(messages: readonly Message[], seen: number, files: readonly Fetched[]) {
  if (seen >= messages.length || !files.length) return new Map<string, Standing>();
  const replay = new Replay().play(messages.slice(0, seen));
  const fetched = files.map((file) => ({ file: file.name, call: replay.trust(file).calls.at(-1) }));
  replay.play(messages.slice(seen));
  return new Map(
    fetched.map(({ file, call }): [string, Standing] => {
      const last = replay.made.get(fileId(file));
      const isChanged = last?.calls.at(-1) !== call;
      if (last && isChanged && last.calls[0] !== UNSEEN && !last.isMoved) return [file, 'superseded'];
      return [file, isChanged || last?.mayBeStale ? 'outdated' : 'current'];
    }),
  );
}
