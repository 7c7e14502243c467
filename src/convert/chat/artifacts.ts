import { asObject, asString, type JsonObject } from '../../session/json.ts';
import { type Citation, citationsIn, withNumberedSources } from './citations.ts';
import { blocksOf, toolsOf } from './content.ts';
import type { Message } from './schema.ts';
import { type Effect, effectsOf, wordsIn } from './shell.ts';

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
  /** The calls that made it what it is, and the message of the last. */
  calls: JsonObject[];
  message: string;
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

/** Commands that rewrite whatever lies under a folder or matches a pattern. */
const SWEEPS = /^(-i|--write|--fix|--in-place|black|unzip|tar|patch|checkout|mv|cp|rm)$/;

class Replay {
  readonly made = new Map<string, Artifact>();
  /** The files by the last part of their path, which is how a command may name them. */
  readonly #byName = new Map<string, Set<string>>();
  /** Of those, the ones that no command has put in doubt yet. */
  readonly #trusted = new Map<string, Artifact[]>();
  /** The words of those names. */
  readonly #words = new Set<string>();
  #call: JsonObject = {};
  #message = '';
  #hasErrors = false;
  #widgets = 0;

  take(message: Message, call: JsonObject, input: JsonObject): void {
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

  /** Most commands have nothing to do with the chat's files, and are spared the reading. */
  #mayMatter(command: string): boolean {
    if (command.includes('<<')) return true;
    return (
      this.#byName.size > 0 && wordsIn(command).some((word) => SWEEPS.test(word) || this.#words.has(baseName(word)))
    );
  }

  #put(id: string, name: string, extension: string, content: string, citations: Citation[] = []): Artifact {
    const [isFile, calls, message] = [id.startsWith(fileId('')), [this.#call], this.#message];
    const artifact = { id, name, isFile, extension, content, citations, mayBeStale: false, calls, message };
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
    for (const word of wordsIn(name)) this.#words.add(word);
    this.#byName.set(name, (this.#byName.get(name) ?? new Set<string>()).add(id));
    const written = this.#put(id, this.made.get(id)?.name ?? (file || 'untitled'), 'txt', content);
    if (!this.#trusted.get(name)?.push(written)) this.#trusted.set(name, [written]);
    return written;
  }

  #edit(artifact: Artifact | undefined, input: JsonObject) {
    if (!artifact) return;
    const old = asString(input.old_str ?? input.old_string);
    const replacement = asString(input.new_str ?? input.new_string) ?? '';
    const at = old ? artifact.content.indexOf(old) : -1;
    artifact.calls.push(this.#call);
    artifact.message = this.#message;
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
      if (effect.kind === 'touch') {
        this.#doubt(effect.words);
        for (const script of effect.script ? this.#named(effect.script) : [])
          this.#doubt(wordsIn(script.content), script);
        continue;
      }
      const { from, to, text } =
        effect.kind === 'copy'
          ? { ...effect, text: '' }
          : { ...effect, from: effect.appends && effect.path, to: effect.path };
      const source = from ? this.made.get(this.#idOf(from)) : undefined;
      if (effect.kind === 'copy' && !source) {
        this.#doubt([to]);
        continue;
      }
      const written = this.#writeFile(to, (source?.content ?? '') + text);
      if (source) written.calls = source.calls.concat(written.calls);
      // A command that failed may have stopped before the write, or after it.
      written.mayBeStale = hasFailed() || (from ? (source?.mayBeStale ?? true) : false);
    }
  }

  #doubt(words: readonly string[], except?: Artifact) {
    const names = new Set(words.map(baseName));
    if (words.some((word) => SWEEPS.test(word))) {
      const patterns = words.filter((word) => word === '.' || word.includes('*'));
      const endings = patterns.map((word) => (word === '.' ? '' : baseName(word.slice(word.lastIndexOf('*') + 1))));
      for (const name of endings.length ? this.#trusted.keys() : [])
        if (endings.some((ending) => name.endsWith(ending))) names.add(name);
    }
    for (const name of names) {
      const files = this.#trusted.get(name) ?? [];
      for (const file of files) if (file !== except) Object.assign(file, { mayBeStale: true, message: this.#message });
      if (except && files.includes(except)) this.#trusted.set(name, [except]);
      else this.#trusted.delete(name);
    }
  }
}

/** Replays every creation and edit along the branch. Calls that failed changed nothing. */
export function replayArtifacts(messages: readonly Message[]): Artifact[] {
  const replay = new Replay();
  for (const message of messages) {
    for (const block of message.isHuman ? [] : blocksOf(message)) {
      const input = asObject(block.input);
      if (input) replay.take(message, block, input);
    }
  }
  return [...replay.made.values()];
}
