import { execFileSync } from 'node:child_process';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';
import { expect, onTestFinished, test } from 'vitest';
import { cdce, home, install, read, write } from '../support/harness.js';
import { HOSTILE_LINES, hostileSession } from '../support/hostile.js';

async function open(file, options) {
  const browser = await chromium.launch({
    executablePath: process.env.CHROMIUM ?? execFileSync('which', ['chromium'], { encoding: 'utf8' }).trim(),
    args: ['--host-resolver-rules=MAP * ~NOTFOUND', '--no-proxy-server'],
  });
  onTestFinished(() => browser.close());
  const page = await browser.newPage(options);
  const events = [];
  await page.route(/^https?:/, (route) => [events.push(route.request().url()), route.abort()]);
  for (const name of ['dialog', 'console', 'pageerror'])
    page.on(name, (event) => events.push(`${name} ${event.text?.()}`));
  await page.goto(pathToFileURL(file).href);
  return { page, events };
}

function exported() {
  cdce(['show', install(hostileSession()), '--tools', '--out', 'chat.html']);
  return home('chat.html');
}

test('markup, links and control characters stay text, also without the policy to fall back on', async () => {
  const bare = read(exported()).replace(/<meta http-equiv="Content-Security-Policy".*/, '');
  const { page, events } = await open(write(home('bare.html'), bare));
  const shown = await page.locator('main').innerText();
  for (const line of HOSTILE_LINES) expect(shown.split(line).length - 1).toBeGreaterThanOrEqual(4);
  expect([...shown].filter((character) => '\u001b\u0007\u009b\u202e'.includes(character))).toEqual([]);
  expect(await page.locator('main :is(h1, h2, h3)').allTextContents()).toEqual(['User', 'Claude']);
  expect(await page.locator('script, body :is(style, meta, svg), [onerror], a:not([href^="#line-"])').count()).toBe(0);
  expect(await page.locator('img').evaluateAll((images) => images.map((image) => image.naturalWidth))).toEqual([8]);
  expect([await page.title(), events]).toEqual([expect.stringMatching(/^<\/title><script>/), []]);
});

test('the page is styled in both themes under its policy, which lets no script run', async () => {
  const file = exported();
  const { page, events } = await open(file, { colorScheme: 'dark' });
  const styleOf = (selector, name) =>
    page
      .locator(selector)
      .last()
      .evaluate((element, key) => getComputedStyle(element)[key], name);
  expect(await styleOf('html', 'backgroundColor')).toBe('rgb(23, 24, 27)');
  await page.locator('.theme').click();
  expect(await styleOf('html', 'backgroundColor')).toBe('rgb(252, 251, 249)');
  expect(await styleOf('.hljs-keyword', 'color')).not.toBe(await styleOf('pre', 'color'));
  expect(events).toEqual([]);
  await page.goto(
    pathToFileURL(write(home('planted.html'), `${read(file)}<script>document.title = 'ran'</script>`)).href,
  );
  expect(await page.title()).not.toBe('ran');
});
