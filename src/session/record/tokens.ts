import { tooDeep } from '../file/nesting.ts';
import { INPUT } from '../limits.ts';

/** Tokens for each ASCII character, rounded up from how prose, code and encoded data tend to split. */
const ASCII_WEIGHTS = Float64Array.from({ length: 128 }, (_, code) => {
  const character = String.fromCharCode(code);
  if (/[a-z ]/.test(character)) return 1 / 3;
  return /[A-Z0-9]/.test(character) ? 0.9 : 0.6;
});

/** A high estimate. Long texts are sampled, at prime strides that columns and indents do not share. */
export function textTokens(text: string): number {
  const { length } = text;
  const stride = length < 32 ? 1 : length < 512 ? 7 : length < 4096 ? 31 : 101;
  let sum = 0;
  let samples = 0;
  for (let at = 0; at < length; at += stride, samples++) {
    const code = text.charCodeAt(at);
    sum += code < 0x80 ? (ASCII_WEIGHTS[code] as number) : code < 0x800 ? 1 : 1.5;
  }
  return samples && Math.ceil((sum / samples) * length);
}

export const imageTokens = (width: number, height: number) => Math.min(Math.ceil((width * height) / 750), 4800);
export const PDF_PAGE_TOKENS = 3000;
export const BLOCK_TOKENS = 4;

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
  } else if (typeof value !== 'object' || value === null) {
    if (value !== undefined) total.tokens += 2 + (String(value).length >> 1);
  } else if (depth > INPUT.nesting) throw tooDeep();
  else if (Array.isArray(value)) for (const item of value) weigh(item, total, depth + 1);
  else {
    for (const key in value) {
      total.tokens += 3 + (key.length >> 1);
      if (!key.isWellFormed()) total.illFormed = true;
      weigh((value as Record<string, unknown>)[key], total, depth + 1);
    }
  }
}
