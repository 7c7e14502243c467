import { tooDeep } from '../file/nesting.ts';
import { INPUT } from '../limits.ts';

// The weights are fitted to the API's own counts: docs/trimming.md has the method and the error.

/** A character costs one weight where it opens a run of its kind, and another where it goes on with one. */
const KINDS = [
  { pattern: /[a-z]/, opens: 0.78, goesOn: 0.09, after: /[A-Za-z]/ },
  { pattern: /[A-Z]/, opens: 0.9, goesOn: 0.47 },
  { pattern: /\d/, opens: 1.08, goesOn: 0.54 },
  { pattern: / /, opens: 0, goesOn: 0.05 },
  { pattern: /[\t\r\n]/, opens: 1.15, goesOn: 1.15 },
  { pattern: /[^\sA-Za-z\d]|[\v\f]/, opens: 1.08, goesOn: 0.24 },
];
const KIND_OF = Uint8Array.from({ length: 128 }, (_, code) =>
  KINDS.findIndex(({ pattern }) => pattern.test(String.fromCharCode(code))),
);
/** By the kind of the character before, then by its own. */
const PAIR_WEIGHTS = Float64Array.from(
  [...'aA0 \n.'].flatMap((before) =>
    KINDS.map(({ pattern, opens, goesOn, after = pattern }) => (after.test(before) ? goesOn : opens)),
  ),
);
const SPACE = 0x20;
/** Where the scripts of East Asia begin. */
const FIRST_DENSE = 0x2e80;

const [SPARSE, DENSE] = [0x80, 0x81];

/** All that the estimate tells apart of a UTF-16 unit, in one byte. */
export const codeClass = (code: number) => (code < 0x80 ? code : code < FIRST_DENSE ? SPARSE : DENSE);

/** For the tokenizer of models up to 4.6. Long texts are sampled, at prime strides that columns and indents do not share. */
function estimate(length: number, classAt: (index: number) => number): number {
  const stride = length < 32 ? 1 : length < 512 ? 7 : length < 4096 ? 31 : 101;
  let sum = 0;
  let samples = 0;
  for (let at = stride >> 1; at < length; at += stride, samples++) {
    const code = classAt(at);
    if (code < 0x80) {
      const before = at ? classAt(at - 1) : SPACE;
      const row = (KIND_OF[before < 0x80 ? before : SPACE] as number) * KINDS.length;
      sum += PAIR_WEIGHTS[row + (KIND_OF[code] as number)] as number;
    } else sum += code === SPARSE ? 0.9 : 1.2;
  }
  // No token is that long, even in one endless word.
  return samples && Math.ceil(Math.max(sum / samples, 1 / 8) * length);
}

export const textTokens = (text: string) => estimate(text.length, (index) => codeClass(text.charCodeAt(index)));

/** Stands in a sketch for a well-formed string that is not empty, and was weighed without being decoded. */
export class UnreadText {
  readonly tokens: number;

  constructor(
    readonly length: number,
    classAt: (index: number) => number,
  ) {
    this.tokens = estimate(length, classAt);
  }
}

export const isText = (value: unknown) => typeof value === 'string' || value instanceof UnreadText;

export const imageTokens = (width: number, height: number) => Math.min(Math.ceil((width * height) / 750), 4800);
export const PDF_PAGE_TOKENS = 3000;
export const BLOCK_TOKENS = 2;
/** What the API wraps around a call and a result, with the reminders that tend to come along. */
export const CALL_TOKENS = 50;
export const RESULT_TOKENS = 40;
/** A reference to a tool brings in its whole definition. */
export const TOOL_DEFINITION_TOKENS = 750;
/** A signature holds its thinking in encrypted form, inside an envelope of some 300 characters. */
export const signatureTokens = (length: number) => Math.floor((length - 300) * 0.3);
const KEY_TOKENS = 5;

/** The attachments that are not sent as they are stored, with what is sent for them. */
export const ATTACHMENT_TOKENS: ReadonlyMap<string | undefined, number> = new Map([
  // A copy of the system prompt.
  ['prompt_snapshot', 0],
  ['hook_success', 0],
  ['hook_non_blocking_error', 0],
  ['task_reminder', 230],
]);

export interface Weight {
  tokens: number;
  /** UTF-16 units: near enough to request bytes where it matters, which is base64. */
  length: number;
  illFormed: boolean;
}

/** Adds every string and key of a JSON value to `total`. */
export function weigh(value: unknown, total: Weight, depth = 0): void {
  if (typeof value === 'string') {
    total.tokens += textTokens(value);
    total.length += value.length;
    if (!value.isWellFormed()) total.illFormed = true;
  } else if (value instanceof UnreadText) {
    total.tokens += value.tokens;
    total.length += value.length;
  } else if (typeof value !== 'object' || value === null) {
    if (value !== undefined) total.tokens += 2 + (String(value).length >> 1);
  } else if (depth > INPUT.nesting) throw tooDeep();
  else if (Array.isArray(value)) for (const item of value) weigh(item, total, depth + 1);
  else {
    for (const key in value) {
      total.tokens += KEY_TOKENS + (key.length >> 4);
      if (!key.isWellFormed()) total.illFormed = true;
      weigh((value as Record<string, unknown>)[key], total, depth + 1);
    }
  }
}
