// Ways in which session files really break. Each leaves every word of the conversation in the file.
import { uuid } from './session-builder.js';

/** A seeded source of whole numbers below a limit. */
export function dice(seed) {
  let rolls = 0;
  const below = (limit) => Number.parseInt(uuid(`${seed}/${rolls++}`).slice(-12), 16) % limit;
  return { below, pick: (items) => items[below(items.length)] };
}

/** Lines are strings of bytes with their line ends, so that a tear can fall inside a character. */
const recordOf = (line) => {
  try {
    return JSON.parse(Buffer.from(line, 'latin1').toString()) ?? {};
  } catch {
    return {};
  }
};

/** The place of a line of the main chain. Half are next to a compaction, a rewind or parallel calls. */
function aim(lines, d, fits = () => true) {
  const records = lines.map(recordOf);
  const links = records.flatMap((record, at) =>
    record.uuid && !record.isSidechain && record.type !== 'progress' ? at : [],
  );
  const isEventful = (at, nth) => nth > 0 && records[at].parentUuid !== records[links[nth - 1]].uuid;
  const events = links.flatMap((at, nth) => (isEventful(at, nth) ? nth : []));
  const near = events.flatMap((nth) => links.slice(Math.max(0, nth - 2), nth + 3));
  const [close, all] = [near, links].map((places) => places.filter((at) => fits(records[at], lines[at])));
  return all.length ? d.pick(close.length && d.below(2) ? close : all) : undefined;
}

/** Damage to one line: `change` gets the line, the dice and all lines, and gives the new text. */
const onLine = (change, fits) => (lines, d) => {
  const at = aim(lines, d, fits);
  return at === undefined ? lines : lines.with(at, change(lines[at], d, lines));
};
const withParent = (parentOf) =>
  onLine(
    (line, d, lines) =>
      line.replace(/"parentUuid":"[^"]+"/, `"parentUuid":${JSON.stringify(parentOf(line, d, lines))}`),
    ({ parentUuid }) => parentUuid,
  );
const inside = (line, d) => 1 + d.below(line.length - 2);
const inserting = (text) => (line, d) => {
  const at = inside(line, d);
  return line.slice(0, at) + text(d) + line.slice(at);
};
const isMessage = ({ message }) => message;

function descendantOf(line, d, lines) {
  const records = lines.map(recordOf);
  let { uuid: id } = recordOf(line);
  for (let steps = d.below(8); steps > 0; steps--)
    id = records.findLast(({ parentUuid }) => parentUuid === id)?.uuid ?? id;
  return id;
}

export const DAMAGE = {
  'lost parent': withParent((_, d) => uuid(d.below(1e9))),
  'null parent': withParent(() => null),
  'looping parent': withParent(descendantOf),
  'stretch written again'(lines, d) {
    const from = d.below(4) ? (aim(lines, d) ?? 0) : 0;
    const stretch = lines.slice(from, from + 1 + d.below(d.pick([3, 20, lines.length])));
    return lines.toSpliced(d.below(2) ? lines.length : d.below(lines.length + 1), 0, ...stretch);
  },
  'swapped lines'(lines, d) {
    const a = aim(lines, d) ?? 0;
    const b = d.pick([
      Math.min(a + 1, lines.length - 1),
      aim(lines, d) ?? 0,
      lines.findLastIndex((line) => recordOf(line).uuid),
    ]);
    return lines.with(a, lines[b]).with(b, lines[a]);
  },
  'lost line end': onLine((line) => line.slice(0, -1)),
  'line split': onLine(inserting(() => '\n')),
  'NUL run': onLine(inserting((d) => '\0'.repeat(1 + d.below(600)))),
  'torn, then written again': onLine((line, d) => line.slice(0, inside(line, d)) + d.pick(['', '\n']) + line),
  'torn after its words': onLine(
    (line, d) => {
      const words = line.lastIndexOf('"uuid":');
      return line.slice(0, words + d.below(line.length - words - 1)) + d.pick(['', '\n']);
    },
    (record, line) => record.message && line.lastIndexOf('"uuid":') > line.indexOf('"message":'),
  ),
  'first bytes lost': onLine((line, d) => line.slice(1 + d.below(d.pick([2, line.indexOf('"message":')]))), isMessage),
  'interleaved writes'(lines, d) {
    const at = Math.min(aim(lines, d) ?? 0, lines.length - 2);
    const cut = inside(lines[at], d);
    const between = lines.slice(at + 1, at + 2 + d.below(2));
    return lines.toSpliced(at, 1 + between.length, lines[at].slice(0, cut), ...between, lines[at].slice(cut));
  },
  'quotes edited by hand': onLine(
    (line) => line.replace(/(?<=[a-z] )\\"([\w ]+)\\"(?= )/, '"$1"'),
    (record, line) => record.message && /[a-z] \\"[\w ]+\\" /.test(line),
  ),
  'tail saved as UTF-16'(lines, d) {
    const from = Math.max(1, lines.length - 1 - d.below(6));
    const tail = Buffer.from(lines.slice(from).join(''), 'latin1').toString();
    return [
      ...lines.slice(0, from),
      Buffer.from(d.pick(['', '\ufeff']) + tail.replaceAll('\n', d.pick(['\n', '\r\n'])), 'utf16le').toString('latin1'),
    ];
  },
};

export const linesOf = (bytes) => bytes.toString('latin1').split(/(?<=\n)/);
export const bytesOf = (lines) => Buffer.from(lines.join(''), 'latin1');

/** The file after the damage of these kinds, one after the other. */
export function damaged(bytes, kinds, seed) {
  const d = dice(seed);
  return kinds.reduce((now, kind) => bytesOf(DAMAGE[kind](linesOf(now), d)), bytes);
}

/** The file as a crash at some byte leaves it, and the lines that were complete by then. */
export function crashed(bytes, seed) {
  const d = dice(seed);
  const lines = linesOf(bytes);
  const first = lines.findIndex((line) => recordOf(line).message);
  const at = Math.max(first + 1, d.below(2) ? (aim(lines, d) ?? 0) : d.below(lines.length));
  const torn = (lines[at] ?? '').slice(0, d.below(lines[at]?.length || 1));
  // A pointer is written at the end of a turn, so a crash can leave it on a branch that was rewound.
  const written = lines.slice(0, at);
  const complete = written.filter((line) => recordOf(line).type !== 'last-prompt');
  // A compaction is complete only with its summary.
  const boundary = complete.findLastIndex((line) => recordOf(line).subtype === 'compact_boundary');
  const isUnfinished = boundary >= 0 && !complete.slice(boundary).some((line) => recordOf(line).isCompactSummary);
  const isWhole = Object.keys(recordOf(torn)).length > 0;
  return {
    cut: bytesOf([...written, torn]),
    complete: bytesOf(
      isWhole && (!isUnfinished || recordOf(torn).isCompactSummary)
        ? [...complete, `${torn}\n`]
        : isUnfinished
          ? complete.slice(0, boundary)
          : complete,
    ),
  };
}
