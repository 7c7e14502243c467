import { Session as Inspector } from 'node:inspector/promises';
import { expect, test } from 'vitest';
import { session } from './support/harness.js';

// V8 counts how often each block runs, in the code that is loaded from here on. That is work, whatever the machine's load.
const inspector = new Inspector();
inspector.connect();
await inspector.post('Profiler.enable');
await inspector.post('Profiler.startPreciseCoverage', { callCount: true, detailed: true });
const { repair, stripThinking } = await import('../src/index.ts');

async function stepsOf(run) {
  await inspector.post('Profiler.takePreciseCoverage');
  await run();
  const { result } = await inspector.post('Profiler.takePreciseCoverage');
  // Past some size the scanner takes over from JSON.parse, whose work is not counted either.
  const ranges = result.filter(({ url }) => /\/src\/(?!.*sketch)/.test(url)).flatMap(({ functions }) => functions);
  return ranges.flatMap((each) => each.ranges).reduce((sum, { count }) => sum + count, 0);
}

/** What is written again and again. */
const SHAPES = {
  'breaks that share one timestamp'(s) {
    const lines = s.turn();
    lines[0].parentUuid = s.newId();
    for (const line of lines) line.timestamp = '2026-03-01T00:00:00.000Z';
  },
  'breaks at every line, with one timestamp'(s) {
    for (const line of s.lines.length > 2 ? s.turn() : [...s.lines, ...s.turn()])
      Object.assign(line, { parentUuid: s.newId(), timestamp: '2026-03-01T00:00:00.000Z' });
  },
  'prompts with no parent, and no reply': (s) => delete s.ask().parentUuid,
  'torn records': (s) => s.lines.push(`{"type":"user","message":{"content":"Water bed ${s.newId()}\n`),
  'lines of junk': (s) => s.lines.push(`some stray words ${s.newId()}\n`),
  rewinds: (s) => [s.rewound(), s.toolTurn()],
  compactions: (s) => [s.compact(() => s.turn()), s.toolTurn()],
  'results with no id, in one turn'(s) {
    if (s.lines.length > 2) s.lines.at(-1).message.content.push({ type: 'tool_result', content: 'Done.' });
    else s.toolTurn() && s.answer({});
  },
};

test.each(Object.keys(SHAPES))('ten times as many %s take at most twelve times the work', async (shape) => {
  const workFor = (times) => {
    const { bytes } = session(shape, (s) => {
      s.turn();
      for (let nth = 0; nth < times; nth++) SHAPES[shape](s);
      SHAPES[shape](s);
      if (!shape.includes('timestamp')) s.turn();
    });
    return stepsOf(() => repair(bytes).then(({ output }) => stripThinking(output)));
  };
  await workFor(1);
  // The search for a lost parent looks up to 500 lines away, so it takes more lines to reach its full cost.
  const times = /break|parent|torn/.test(shape) ? 1500 : 300;
  const [usual, tenfold] = [await workFor(times), await workFor(10 * times)];
  expect(usual).toBeGreaterThan(10_000);
  expect(tenfold / usual).toBeLessThan(12);
});
