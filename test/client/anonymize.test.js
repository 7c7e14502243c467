import { describe, expect, test } from 'vitest';
import { copyOf } from '../support/anonymizing.js';
import { configDir, fixturesIn, folder, home, install } from '../support/harness.js';
import { uuid } from '../support/session-builder.js';
import { VERSIONS } from './install-clients.js';
import { resume } from './stand-in.js';

const NAMES =
  /^(parallel-tools|kept-tail|media|parent-chain\/in-imported|broken-lines\/tail-in-utf16|images\/mislabelled|tool-result-keys\/on-item)$/;
const cases = ['damaged', 'healthy'].flatMap(fixturesIn).filter(({ name }) => NAMES.test(name));

describe.each(VERSIONS)('client %s', (version) => {
  async function requestFor(seed, bytes) {
    const [id, cwd] = [uuid(seed), folder('project')];
    install({ id, bytes }, cwd);
    return (await resume(version, { id, cwd, home: home(), configDir: configDir() }))[0];
  }
  const outline = (messages) =>
    messages.map(({ role, content }) => [
      role,
      ...[content].flat().map((block) => [block.type, Object.keys(block.type ? block : {}), block.source?.media_type]),
    ]);

  test.each(cases)('sends the same messages and blocks for $name and for its anonymized copy', async ({ bytes }) => {
    const copied = await requestFor('copy', await copyOf(bytes));
    expect(outline(copied)).toEqual(outline(await requestFor('original', bytes)));
    expect(JSON.stringify(copied)).not.toContain('say-');
  });
});
