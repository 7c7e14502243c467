import { expect, test, vi } from 'vitest';
import { run } from '../../src/commands/anonymize.ts';
import { brokenSession, home, install, session } from '../support/harness.js';

// In place of the true copy, one with another fault.
vi.mock('../../src/edits/anonymize/anonymize.ts', () => ({
  async *anonymized() {
    yield session('other', (s) => s.turn()).bytes.subarray(0, -1);
  },
}));

test("a copy whose findings are not the original's is reported as such, with exit status 1", async () => {
  const printed = vi.spyOn(process.stdout, 'write').mockReturnValue(true);
  const status = await run({ target: install(brokenSession()), out: home('bug.jsonl') });
  const [[report]] = printed.mock.calls;
  printed.mockRestore();
  expect([status, report]).toEqual([
    1,
    expect.stringMatching(
      /findings differ.*\nOnly in the original:\n.*parent-chain {2}line 9\nOnly in the copy:\n.*encoding/,
    ),
  ]);
});
