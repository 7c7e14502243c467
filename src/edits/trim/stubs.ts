import { describeCall, flattenedTool } from '../../session/context/kinds.ts';
import { asString, type JsonObject, mapStrings } from '../../session/json.ts';
import { isThinking, textBlock } from '../../session/record/api-blocks.ts';
import { STUB_OPENING } from '../../session/record/trim-mark.ts';
import { maskedEnd } from '../../session/secrets/mask.ts';
import { plainText } from '../../session/text/readable.ts';
import { count, number, preview } from '../../session/text/words.ts';
import type { Call, Piece } from './pieces.ts';
import { originalOf, type Shelf } from './shelf.ts';
import { userWordsIn } from './user-words.ts';

const EDGE_LENGTH = 60;
/** A shorter value in a call's input costs less than its stub. */
const LONG_VALUE = 500;
const MOST_TOOLS_NAMED = 5;
/** The heading and the fence that an import puts around a result. */
const FLATTENED_RESULT = /^\[Tool (?:result|error).*\n`+\n|\n`+$/g;

/** The path stands last and apart, so that nothing reads as a part of it. */
const stub = (what: string, where: string) => `${STUB_OPENING}${what}. In full: ${where} ]`;

export const resultsOf = (calls: readonly Call[]) => calls.flatMap(({ results }) => results);

const hasFailed = ({ block }: Piece) => Boolean(block?.isError || block?.lead.startsWith('[Tool error'));

function lineCount(text: string): number {
  let lines = 1;
  for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) lines++;
  return lines;
}

/** The size of a text, with its first and last words. */
function outlineOf(whole: string): string {
  const text = whole.trim();
  const end = maskedEnd(text, EDGE_LENGTH * 4)
    .split(/\s+/)
    .join(' ')
    .slice(-EDGE_LENGTH)
    .toWellFormed();
  const lines = lineCount(text);
  const size = lines > 1 ? count(lines, 'line') : count(text.length, 'character');
  return text.length > EDGE_LENGTH * 2
    ? `${size}: "${preview(text, EDGE_LENGTH)} ${end}"`
    : `"${preview(text, EDGE_LENGTH * 2)}"`;
}

function mediaLabel({ block }: Piece): string {
  const { width, height } = block?.media ?? {};
  return block?.type === 'image' ? `an image${width ? ` of ${width}x${height}` : ''}` : 'a document';
}

/** Words what stands in for a piece or for calls, and has the originals shelved. */
export class Stubs {
  readonly #described = new Map<Call, { tool: string; subject: string }>();

  readonly #quoted = new Map<Piece, string>();

  constructor(private readonly shelf: Shelf) {}

  /** What the user said inside these results, which no stub or fold leaves out. */
  quote(results: readonly Piece[]): string {
    return results
      .map((piece) => {
        if (piece.block?.type !== 'tool_result') return '';
        if (!this.#quoted.has(piece)) {
          const words = userWordsIn(piece);
          const tool = words && piece.call ? this.#describe(piece.call).tool : 'a tool';
          this.#quoted.set(piece, words ? `\nFrom the result of ${tool}:\n${words}` : '');
        }
        return this.#quoted.get(piece);
      })
      .join('');
  }

  #describe(call: Call) {
    const described = this.#described.get(call) ?? describeCall(originalOf(call.request));
    this.#described.set(call, described);
    return described;
  }

  /** Undefined for a block that the API takes only whole. */
  forPiece(piece: Piece, isSuperseded = false): JsonObject | undefined {
    const value = originalOf(piece);
    const where = this.shelf.put([piece]);
    const text = asString(value.text);
    if (isThinking(value)) return value.type === 'thinking' ? { ...value, thinking: '…' } : undefined;
    if (piece.kind === 'media') return textBlock(stub(`${mediaLabel(piece)} stood here`, where));
    if (piece.kind === 'notes') return textBlock(stub(`a note from the client, ${outlineOf(text ?? '')}`, where));
    if (piece.kind === 'toolCalls') {
      if (piece.call && text !== undefined) {
        const { tool, subject } = this.#describe(piece.call);
        return textBlock(`[Tool call: ${tool}]\n${subject}\n${stub(count(lineCount(text), 'line'), where)}`);
      }
      const shorten = (item: string) => (item.length > LONG_VALUE ? stub(outlineOf(item), where) : item);
      return { ...value, input: mapStrings(value.input, shorten) };
    }
    if (text === undefined && value.type !== 'tool_result') return undefined;
    const tool = piece.call ? this.#describe(piece.call).tool : 'A tool';
    const ending = `${hasFailed(piece) ? 'failed' : 'succeeded'}${isSuperseded ? ', and a later call supersedes it' : ''}`;
    const output = text?.replace(FLATTENED_RESULT, '') ?? plainText(value.content);
    const content = stub(`${tool} ${ending}; its output, ${outlineOf(output)}`, where) + this.quote([piece]);
    return text === undefined ? { ...value, content } : textBlock(content);
  }

  /** A line for each call. */
  listOf(calls: readonly Call[]): JsonObject {
    const rows = calls.map((call) => {
      const { tool, subject } = this.#describe(call);
      const ending = call.results.some(hasFailed) ? 'failed' : call.results.length ? 'ok' : 'no result';
      return `\n${tool}${subject && ` ${subject}`} (${ending})`;
    });
    return textBlock(this.#fold(calls, '') + rows.join('') + this.quote(resultsOf(calls)));
  }

  /** One line for them all. */
  tallyOf(calls: readonly Call[]): JsonObject {
    const uses = new Map<string, number>();
    for (const call of calls) {
      const tool = call.request.block?.name ?? flattenedTool(asString(originalOf(call.request).text) ?? '');
      uses.set(tool, (uses.get(tool) ?? 0) + 1);
    }
    const named = [...uses]
      .sort((a, b) => b[1] - a[1])
      .slice(0, MOST_TOOLS_NAMED)
      .map(([tool, times]) => (times > 1 ? `${number(times)} ${preview(tool)}` : preview(tool)));
    const failed = calls.filter((call) => call.results.some(hasFailed)).length;
    const tools = `${named.join(', ')}${uses.size > MOST_TOOLS_NAMED ? ', …' : ''}`;
    return textBlock(
      this.#fold(calls, ` (${tools}), ${failed ? number(failed) : 'none'} failed`) + this.quote(resultsOf(calls)),
    );
  }

  #fold(calls: readonly Call[], detail: string): string {
    const where = this.shelf.put(calls.flatMap(({ request, results }) => [request, ...results]));
    return stub(`${count(calls.length, 'tool call')}${detail}`, where);
  }
}
