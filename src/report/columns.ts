import stringWidth from 'string-width';
import { inert } from './inert.ts';

let graphemes: Intl.Segmenter | undefined;

/** Exactly `width` terminal cells of a text, cut or padded. */
export function cell(text: string, width: number): string {
  const safe = inert(text);
  let shown = safe;
  if (stringWidth(safe) > width) {
    graphemes ??= new Intl.Segmenter();
    shown = '';
    for (const { segment } of graphemes.segment(safe)) {
      if (stringWidth(shown + segment) >= width) break;
      shown += segment;
    }
    shown += '…';
  }
  return shown + ' '.repeat(Math.max(0, width - stringWidth(shown)));
}

export const widest = (texts: readonly string[], most: number) =>
  Math.min(
    most,
    texts.reduce((max, text) => Math.max(max, stringWidth(inert(text))), 0),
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
export const projectName = (cwd: string | undefined) => cwd?.split(/[\\/]/).findLast(Boolean) ?? '';

/** To the minute, on the user's clock; empty for a time that is not known. */
export function localTime(time: number): string {
  const shifted = new Date(time - new Date(time).getTimezoneOffset() * 60_000);
  return Number.isNaN(shifted.getTime()) ? '' : shifted.toISOString().slice(0, 16).replace('T', ' ');
}
