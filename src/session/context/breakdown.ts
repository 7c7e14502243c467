import type { Context, ContextItem, ContextKind } from '../../api.ts';
import { asString } from '../json.ts';
import { type Block, mediaIn } from '../record/block.ts';
import type { Line } from '../record/line.ts';
import { trimMarkOf } from '../record/trim-mark.ts';
import type { Session } from '../resume/session.ts';
import { preview } from '../text/words.ts';
import { blockValue, describeCall, kindOf } from './kinds.ts';
import { scaleOf } from './size.ts';

const MOST_ITEMS = 10;

/** A block, or a line that has none. */
interface Part {
  line: Line;
  block?: Block;
  kind: ContextKind;
  tokens: number;
}

function* partsOf(lines: readonly Line[]): Generator<Part> {
  for (const line of lines) {
    if (line.apiError) continue;
    if (!line.blocks.length) yield { line, kind: 'notes', tokens: line.tokens };
    for (const block of line.blocks) {
      let { tokens } = block;
      for (const item of block.items.length ? mediaIn(block.items) : []) {
        tokens -= item.tokens;
        yield { line, block: item, kind: 'media', tokens: item.tokens };
      }
      yield { line, block, kind: line.isSummary && trimMarkOf(line.peek()) ? 'notes' : kindOf(block), tokens };
    }
  }
}

function aboutOf({ line, block, kind }: Part, lines: readonly Line[]): string | undefined {
  if (!block) return line.subtype;
  const { id } = block.owner ?? block;
  const isItsCall = (other: Block) => other.id === id && other.type.endsWith('tool_use');
  const call = id ? lines.find((other) => other.blocks.some(isItsCall))?.blocks.find(isItsCall) : undefined;
  if (call || kind === 'toolCalls') {
    const { tool, subject } = describeCall(blockValue(call ?? block));
    return `${tool} ${subject}`.trimEnd();
  }
  return kind === 'media' ? block.type : preview(asString(blockValue(block).text) ?? '') || undefined;
}

/** What fills the context of a resume. The kinds add up to the total, which is that of `tokensOf`. */
export function contextOf(session: Session): Context {
  const { factor, isRecorded } = scaleOf(session);
  const { resumed } = session;
  const kinds = { prompts: 0, replies: 0, toolCalls: 0, toolOutput: 0, thinking: 0, media: 0, notes: 0 };
  let largest: Part[] = [];
  for (const part of partsOf(resumed)) {
    kinds[part.kind] += part.tokens;
    if (part.tokens > (largest[MOST_ITEMS - 1]?.tokens ?? 0))
      largest = [...largest, part].sort((a, b) => b.tokens - a.tokens).slice(0, MOST_ITEMS);
  }
  let [sum, tokens] = [0, 0];
  for (const kind of Object.keys(kinds) as ContextKind[]) {
    sum += kinds[kind];
    kinds[kind] = Math.round(sum * factor) - tokens;
    tokens += kinds[kind];
  }
  const itemOf = (part: Part): ContextItem => ({
    // By its place, since a line that was just added has no number of its own.
    line: session.placeOf(part.line),
    kind: part.kind,
    tokens: Math.round(part.tokens * factor),
    about: aboutOf(part, resumed),
  });
  return { tokens, basis: isRecorded ? 'recorded' : 'text', kinds, largest: largest.map(itemOf) };
}
