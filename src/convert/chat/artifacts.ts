import { asObject, asString, type JsonObject } from '../../session/json.ts';
import { blocksOf, pairTools } from './content.ts';
import type { Message } from './schema.ts';

/** An artifact or a created file, in its final state on a branch. */
export interface Artifact {
  /** An artifact's title, or a file's path. */
  name: string;
  isFile: boolean;
  extension: string;
  content: string;
  /** Edits whose old text was not there, as after a change by a shell command. */
  missedEdits: number;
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

const WRITING_TOOLS: ReadonlySet<unknown> = new Set(['artifacts', 'create_file', 'str_replace', 'Write', 'Edit']);

function extensionOf({ type, language }: JsonObject): string | undefined {
  const known = [language, type]
    .map((key) => (Object.hasOwn(EXTENSIONS, String(key)) ? EXTENSIONS[String(key)] : undefined))
    .find(Boolean);
  return known ?? /^[a-z]{1,8}$/.exec(asString(language) ?? '')?.[0];
}

function edit(artifact: Artifact | undefined, input: JsonObject) {
  const old = asString(input.old_str ?? input.old_string);
  const replacement = () => asString(input.new_str ?? input.new_string) ?? '';
  if (!artifact) return;
  if (!old || !artifact.content.includes(old)) artifact.missedEdits++;
  else
    artifact.content = input.replace_all
      ? artifact.content.replaceAll(old, replacement)
      : artifact.content.replace(old, replacement);
}

function replayCall(made: Map<string, Artifact>, tool: unknown, input: JsonObject) {
  const isFile = tool !== 'artifacts';
  const id = asString(isFile ? (input.path ?? input.file_path) : input.id) ?? '';
  const key = `${isFile}:${id}`;
  const earlier = made.get(key);
  const content = asString(input.file_text ?? input.content);
  if (tool === 'str_replace' || tool === 'Edit' || (!isFile && input.command === 'update')) edit(earlier, input);
  else if (content !== undefined && (!isFile || tool === 'create_file' || tool === 'Write')) {
    const name = (isFile ? id : asString(input.title)) || earlier?.name || id || 'untitled';
    made.set(key, {
      name,
      isFile,
      content,
      extension: extensionOf(input) ?? earlier?.extension ?? 'txt',
      missedEdits: 0,
    });
  }
}

/** Replays every creation and edit along the branch. Calls that failed changed nothing. */
export function replayArtifacts(messages: readonly Message[]): Artifact[] {
  const made = new Map<string, Artifact>();
  for (const message of messages) {
    const blocks = blocksOf(message);
    if (message.isHuman || !blocks.some((block) => WRITING_TOOLS.has(block.name))) continue;
    const results = pairTools(blocks);
    for (const block of blocks) {
      const input = asObject(block.input);
      if (input && results.get(block)?.is_error !== true) replayCall(made, block.name, input);
    }
  }
  return [...made.values()];
}
