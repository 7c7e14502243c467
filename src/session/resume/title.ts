import { firstLines } from '../file/scan.ts';
import { readRange, type Source } from '../file/source.ts';
import { asObject, asString, parseRecord } from '../json.ts';
import { CLIENT, MIB } from '../limits.ts';
import { Line } from '../record/line.ts';
import { TITLE_FIELDS } from '../record/record.ts';
import { preview } from '../text/words.ts';
import { partsOf } from '../transcript/parts.ts';
import type { Session } from './session.ts';

/** What the two ends of a file say of its session, which is all that the client's picker reads. */
export interface Label {
  /** Every name that the user may know it by, best first. */
  titles: string[];
  /** Where it began, or went by `/cd`. */
  cwd: string | undefined;
  /** The folders that it may be filed under, likeliest first. */
  folders: string[];
  sessionId: string | undefined;
}

const CHAIN_LINE = Buffer.from('{"parentUuid"');
const WINDOW = CLIENT.pickerWindowBytes;
const OPENING_BYTES = 4 * MIB;

/** The first prompt, or failing that the first command. */
function openingAmong(lines: Iterable<Line>): string | undefined {
  let command: string | undefined;
  for (const line of lines) {
    if (line.prompt) return line.prompt;
    if (line.isTyped)
      command ??= partsOf(line.peek()).flatMap((part) => (part.kind === 'text' ? preview(part.text) : []))[0];
  }
  return command;
}

function firstLink(lines: Iterable<Line>): Line | undefined {
  for (const line of lines) if (line.isLink) return line;
  return undefined;
}

/** `all` is read only where the head holds no prompt, as when the first one comes with an image. */
function labelFrom(head: readonly Line[], tail: readonly Line[], all: () => Iterable<Line>): Label {
  const lines = [...head, ...tail];
  const [custom, ai, summary, last] = [...TITLE_FIELDS.keys()].map(
    (type) => lines.findLast((line) => line.title && line.type === type)?.title,
  );
  const first = head.find((line) => line.prompt)?.prompt ?? (custom || ai || summary ? undefined : openingAmong(all()));
  const { cwd, sessionId } = (firstLink(head) ?? firstLink(all()) ?? firstLink(tail))?.peek() ?? {};
  const latest = (type: string) => lines.findLast((line) => line.type === type)?.peek();
  const relocated = asString(latest('relocated')?.relocatedCwd);
  const { worktreePath, originalCwd } = asObject(latest('worktree-state')?.worktreeSession) ?? {};
  const later = (firstLink(tail) ?? head.findLast((line) => line.isLink))?.peek().cwd;
  return {
    titles: [custom, ai, summary, first, last].flatMap((title) => title ?? []),
    cwd: relocated ?? asString(cwd),
    folders: [...new Set([relocated, cwd, worktreePath, originalCwd, later].flatMap((one) => asString(one) || []))],
    sessionId: asString(sessionId),
  };
}

/** The lines of one window that a label needs. Only those are decoded, since thousands of files may be listed. */
function skim(bytes: Buffer, isEnough: (line: Line) => unknown): Line[] {
  const lines: Line[] = [];
  let wantsChain = true;
  for (let start = 0, end = 0; start < bytes.length; start = end + 1) {
    end = bytes.indexOf(10, start);
    if (end < 0) end = bytes.length;
    if (!wantsChain && CHAIN_LINE.every((byte, at) => bytes[start + at] === byte)) continue;
    const record = parseRecord(bytes.toString('utf8', start, end).trim());
    if (!record) continue;
    const line = Line.of(record, 0);
    lines.push(line);
    if (isEnough(line)) wantsChain = false;
  }
  return lines;
}

export function readLabel(source: Source): Label {
  const window = (start: number) => readRange({ source, start, end: start + WINDOW });
  const tail = source.size > WINDOW ? skim(window(source.size - WINDOW), (line) => line.isLink) : [];
  return labelFrom(
    skim(window(0), (line) => line.prompt),
    tail,
    () => firstLines(source, OPENING_BYTES),
  );
}

/** The lines that the picker sees, of a file that has been read whole. */
export function pickerView(lines: readonly Line[]): [head: Line[], tail: Line[]] {
  const within = (from: number, step: number) => {
    const seen: Line[] = [];
    let bytes = 0;
    for (let at = from, line = lines[at]; line; at += step, line = lines[at]) {
      bytes += line.bytes;
      if (bytes > WINDOW) break;
      seen.push(line);
    }
    return seen;
  };
  return [within(0, 1), within(lines.length - 1, -1).reverse()];
}

const sessionLabel = ({ lines, skipped }: Session) =>
  skipped ? readLabel(skipped.source) : labelFrom(...pickerView(lines), () => lines);

export const labelOf = (session: Session): Label => session.derived(sessionLabel);
