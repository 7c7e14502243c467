import { lineEnd } from './scan.ts';
import type { Range } from './source.ts';

// A state machine over JSON's tokens, which looks at every byte at a tenth of the cost of parsing. It counts
// brackets only up to DEPTHS and does not tell their kinds apart, so it shows damage and proves nothing.

const DEPTHS = 8;
const LANE_BYTES = 64 * 1024;
const LANES = 4;
const NEWLINE = 0x0a;

/** A pattern, the state that a byte which matches it leads to, and the change in depth. */
type Rule = readonly [RegExp, string, number?];

const CLOSE: Rule = [/[\]}]/, 'after', -1];
const AFTER: Rule[] = [CLOSE, [/,/, 'value'], [/[ \t]/, 'after']];
const VALUE: Rule[] = [
  [/"/, 'string'],
  [/[[{]/, 'opened', 1],
  [/[-\d]/, 'number'],
  [/t/, 'rue'],
  [/f/, 'alse'],
  [/n/, 'ull'],
];
const HEX = /[\da-f]/i;
const spelling = (rest: string): [string, Rule[]] => [rest, [[new RegExp(rest.charAt(0)), rest.slice(1) || 'after']]];

const RULES = new Map<string, Rule[]>([
  [
    'line',
    [
      [/\n/, 'line'],
      [/\{/, 'opened', 1],
    ],
  ],
  ['damaged', []],
  ['opened', [CLOSE, ...VALUE, [/[ \t]/, 'opened']]],
  ['value', [...VALUE, [/[ \t]/, 'value']]],
  [
    'string',
    [
      [/"/, 'closed'],
      [/\\/, 'escape'],
      [/[ -\xff]/, 'string'],
    ],
  ],
  [
    'escape',
    [
      [/["\\/bfnrt]/, 'string'],
      [/u/, 'hex4'],
    ],
  ],
  ['hex4', [[HEX, 'hex3']]],
  ['hex3', [[HEX, 'hex2']]],
  ['hex2', [[HEX, 'hex1']]],
  ['hex1', [[HEX, 'string']]],
  ['closed', [[/:/, 'value'], [/[ \t]/, 'closed'], ...AFTER]],
  ['number', [[/[-+.\deE]/, 'number'], ...AFTER]],
  ['after', [[/\n/, 'line'], ...AFTER]],
  ...'rue ue e alse lse se ull ll l'.split(' ').map(spelling),
]);

/** By state and byte, the next state. States are multiples of 256, and 0 is the start of a line. */
const NEXT = new Uint16Array(2 ** 16);

function fillTable() {
  const names = [...RULES.keys()];
  const stateOf = (name: string, depth: number) => (names.indexOf(name) * DEPTHS + (depth % DEPTHS)) << 8;
  NEXT.fill(stateOf('damaged', 0));
  const bytes = String.fromCharCode(...Array(256).keys());
  for (const [name, rules] of RULES) {
    for (const [pattern, next, change = 0] of rules.toReversed()) {
      const matches = [...bytes.matchAll(new RegExp(pattern, `${pattern.flags}g`))];
      for (let depth = 0; depth < (next === 'line' ? 1 : DEPTHS); depth++) {
        const [from, to] = [stateOf(name, depth), stateOf(next, depth + change + DEPTHS)];
        for (const { index } of matches) NEXT[from | index] = to;
      }
    }
  }
}

const LANE_WORDS = LANE_BYTES / 4;
const words = new Int32Array(LANES * LANE_WORDS);

const step = (state: number, word: number) =>
  NEXT[
    (NEXT[
      (NEXT[(NEXT[state | (word & 255)] as number) | ((word >> 8) & 255)] as number) | ((word >> 16) & 255)
    ] as number) |
      (word >>> 24)
  ] as number;

/** Each step waits for the one before, so four stretches are read side by side. */
function advance(states: Int32Array) {
  let [a = 0, b = 0, c = 0, d = 0] = states;
  for (let at = 0; at < LANE_WORDS; at++) {
    a = step(a, words[at] as number);
    b = step(b, words[at + LANE_WORDS] as number);
    c = step(c, words[at + 2 * LANE_WORDS] as number);
    d = step(d, words[at + 3 * LANE_WORDS] as number);
  }
  states.set([a, b, c, d]);
}

/** Whether every line of a range looks like one whole JSON object. */
export function looksWhole({ source, start, end }: Range): boolean {
  if (!NEXT[0]) fillTable();
  const nextLine = (position: number) => lineEnd({ source, start: position, end }) + 1;
  const edges = Array.from({ length: LANES + 1 }, (_, lane) =>
    lane ? Math.min(end, nextLine(start + Math.floor(((end - start) * lane) / LANES))) : start,
  );
  const lanes = edges.slice(1).map((stop, lane) => ({
    bytes: Buffer.from(words.buffer, lane * LANE_BYTES, LANE_BYTES),
    position: edges[lane] ?? 0,
    stop,
  }));
  const states = new Int32Array(LANES);
  while (lanes.some(({ position, stop }) => position < stop)) {
    for (const lane of lanes) {
      const length = Math.min(LANE_BYTES, lane.stop - lane.position);
      source.fill(lane.bytes.subarray(0, length), lane.position);
      lane.bytes.fill(NEWLINE, length);
      lane.position += length;
    }
    advance(states);
  }
  return states.every((state) => state === 0);
}
