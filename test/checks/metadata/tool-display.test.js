import { expect, test } from 'vitest';
import { recordsOf } from '../../support/harness.js';
import { expectUntouched, repaired } from '../../support/repairing.js';

const displaying = (name, toolUseResult, fields) => (s) =>
  Object.assign(s.toolTurn({ name }, fields)[3], { toolUseResult });

test('a TaskOutput result loses a display copy that is not JSON, and nothing else', async () => {
  const { s, output, faults } = await repaired(displaying('TaskOutput', '<status>done</status>'));
  expect(faults).toEqual(['tool-display']);
  expect(recordsOf(output)).toEqual(s.lines.map(({ toolUseResult, ...line }) => line));
});

test.each([
  ['TaskOutput', '{"status":"done"}'],
  ['TaskOutput', { status: 'done' }],
  ['TaskOutput', 'Error: no such task', { is_error: true }],
  ['Bash', 'plain text'],
])('%s may keep %j', (...given) => expectUntouched(displaying(...given)));
