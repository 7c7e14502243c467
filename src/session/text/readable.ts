import stringify from 'fast-json-stable-stringify';
import { asArray, asObject, asString, isObject, type JsonObject } from '../json.ts';
import { isMedia, PRIVATE_TYPES, textBlock } from '../record/api-blocks.ts';

/** A code block whose fence is longer than any inside it. */
export function fenced(text: string, language = ''): string {
  let fence = '```';
  if (text.includes(fence))
    for (const [run] of text.matchAll(/`{3,}/g)) if (run.length >= fence.length) fence = `${run}\``;
  return `${fence}${language.replace(/[^\w+#.-]/g, '')}\n${text}${text.endsWith('\n') ? '' : '\n'}${fence}`;
}

export const link = (title: string, url: string) =>
  `[${title.replace(/[[\]\s]+/g, ' ').trim()}](${url.replace(/[()<>\s]/g, (mark) => `%${mark.charCodeAt(0).toString(16).padStart(2, '0')}`)})`;

/** A tool's input in full: short values on a line each, long ones as code. */
export function inputText(input: unknown): string {
  if (!isObject(input))
    return input === undefined || input === null ? '' : fenced(asString(input) ?? JSON.stringify(input));
  const short: string[] = [];
  const long: string[] = [];
  // In order, so that the text does not depend on how the JSON was saved.
  for (const key of Object.keys(input).sort()) {
    const value = input[key];
    if (value === null) continue;
    const text = typeof value === 'object' ? stringify(value) : String(value);
    if (text.length > 200 || text.includes('\n')) long.push(`${key}:\n${fenced(text)}`);
    else short.push(`${key}: ${text}`);
  }
  return [...short, ...long].join('\n');
}

const NOT_CONTENT = new Set([
  'type',
  'uuid',
  'flags',
  'start_timestamp',
  'stop_timestamp',
  'cache_control',
  'encrypted_content',
  'signature',
]);

/** Whatever a person could read in a value of any shape; empty where there is nothing. */
export function plainText(value: unknown): string {
  if (typeof value === 'string') return value;
  if (Array.isArray(value)) return value.map(plainText).filter(Boolean).join('\n\n');
  if (!isObject(value)) return value === undefined || value === null ? '' : String(value);
  if (PRIVATE_TYPES.has(String(value.type)) || value.type === 'token_budget') return '';
  if (asObject(value.source)?.type === 'base64') return `[${value.type}]`;
  const title = asString(value.title);
  const url = asString(value.url) ?? asString(value.uri);
  const body = plainText(value.text ?? value.thinking ?? value.content ?? asObject(value.source)?.data);
  if (body || url) return [url ? link(title || url, url) : title, body].filter(Boolean).join('\n');
  const rest = Object.entries(value).filter(([key, item]) => item !== null && item !== '' && !NOT_CONTENT.has(key));
  return rest.length ? stringify(Object.fromEntries(rest)) : '';
}

export const callText = (name: unknown, input: unknown) =>
  `[Tool call: ${asString(name) || 'unnamed'}]\n${inputText(input)}`.trimEnd();

export function resultText(content: unknown, isError: boolean, name?: string): string {
  const heading = `[Tool ${isError ? 'error' : 'result'}${name ? `: ${name}` : ''}]`;
  const body = plainText(content);
  return body.trim() ? `${heading}\n${fenced(body)}` : `${heading} (no output)`;
}

export function readableText(block: JsonObject): string {
  const type = asString(block.type) ?? '';
  if (type.endsWith('tool_use')) return callText(block.name, block.input);
  return type.endsWith('tool_result') ? resultText(block.content, block.is_error === true) : plainText(block);
}

/** What stands in for a block that cannot stay one: its text, and in a user's message its images too. */
export function flatten(block: JsonObject, keepMedia = false): JsonObject[] {
  const media = keepMedia ? asArray(block.content).filter(isObject).filter(isMedia) : [];
  const text = readableText(block);
  return text.trim() ? [textBlock(text), ...media] : media;
}

/** Moves a text block's citations into its text. */
export function citationsAsLinks(block: JsonObject): void {
  if (!block.citations) return;
  const links = asArray(block.citations)
    .filter(isObject)
    .flatMap((citation) => {
      const url = asString(citation.url ?? asObject(citation.details)?.url);
      return url && /^https?:\/\//i.test(url) ? link(asString(citation.title) || url, url) : [];
    });
  delete block.citations;
  if (links.length) block.text = `${block.text}\n\nSources: ${[...new Set(links)].join(', ')}`;
}
