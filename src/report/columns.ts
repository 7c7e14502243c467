import { eastAsianWidth } from 'get-east-asian-width';
import { worktreeOf } from '../session/folders.ts';
import { inert } from './inert.ts';

const NARROW = /^[ -~]*$/;
/** A letter with its marks, or an emoji with all that is joined to it. */
const GLYPH = /\P{M}(?:\p{M}|\p{EMod}|\u200d.)*|./gsu;

const glyphWidth = (glyph: string) => (glyph.includes('\ufe0f') ? 2 : eastAsianWidth(glyph.codePointAt(0) ?? 0));

/** Not by `string-width`, whose first use on anything but ASCII adds 70 ms to a run. */
const widthOf = (text: string) =>
  NARROW.test(text) ? text.length : (text.match(GLYPH) ?? []).reduce((sum, glyph) => sum + glyphWidth(glyph), 0);

/** Exactly `width` terminal cells of a text, cut or padded. */
export function cell(text: string, width: number, makeSafe = inert): string {
  const safe = makeSafe(text);
  let [shown, used] = [safe, widthOf(safe)];
  if (used > width) {
    [shown, used] = ['', 1];
    for (const [glyph] of safe.matchAll(GLYPH)) {
      if (used + glyphWidth(glyph) > width) break;
      [shown, used] = [shown + glyph, used + glyphWidth(glyph)];
    }
    shown += '…';
  }
  return shown + ' '.repeat(Math.max(0, width - used));
}

/** A line without colours, broken after spaces where it can be. `wrap-ansi` takes minutes over one pasted megabyte. */
export function wrapLine(line: string, width: number): string[] {
  if (line.length <= width && NARROW.test(line)) return [line];
  const rows: string[] = [];
  let [start, used, wordStart, usedBeforeWord] = [0, 0, 0, 0];
  for (const { 0: glyph, index } of line.matchAll(GLYPH)) {
    while (used && used + glyphWidth(glyph) > width && glyph !== ' ') {
      const [end, taken] = wordStart > start ? [wordStart, usedBeforeWord] : [index, used];
      rows.push(line.slice(start, end));
      [start, used] = [end, used - taken];
    }
    used += glyphWidth(glyph);
    if (glyph === ' ') [wordStart, usedBeforeWord] = [index + 1, used];
  }
  return [...rows, line.slice(start)];
}

export const widest = (texts: readonly string[], most: number) =>
  Math.min(
    most,
    texts.reduce((max, text) => Math.max(max, widthOf(inert(text))), 0),
  );

const UNITS = [
  ['y', 525_600],
  ['mo', 43_200],
  ['d', 1440],
  ['h', 60],
  ['m', 1],
] as const;

export function age(time: number): string {
  const minutes = (Date.now() - time) / 60_000;
  const [name, length] = UNITS.find(([, unit]) => minutes >= unit) ?? [];
  return length ? `${Math.floor(minutes / length)}${name}` : 'now';
}

/** The last part of a project's path, from any system. */
/** A worktree goes by its repository. */
export function projectName(cwd = ''): string {
  const worktree = worktreeOf(cwd);
  return worktree
    ? `${projectName(worktree.repository)}:${worktree.name}`
    : (cwd.split(/[\\/]/).findLast(Boolean) ?? '');
}

/** To the minute, on the user's clock; empty for a time that is not known. */
export function localTime(time: number): string {
  const shifted = new Date(time - new Date(time).getTimezoneOffset() * 60_000);
  return Number.isNaN(shifted.getTime()) ? '' : shifted.toISOString().slice(0, 16).replace('T', ' ');
}
