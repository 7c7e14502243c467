import { rules } from '@secretlint/secretlint-rule-preset-recommend';
import { expect, test } from 'vitest';
import { masked } from '../../../src/session/secrets/mask.ts';
import { ISSUERS } from '../../../src/session/secrets/preset.ts';
import { secretsIn } from '../../../src/session/secrets/rules.ts';
import { bodyOf, KEY, noise, PLANTED, privateKey } from '../../support/secrets.js';

const inJson = (text) => JSON.stringify({ text });

test.each(PLANTED)('knows exactly the $kind (%#)', ({ kind, secret, text }) => {
  expect(secretsIn(`Use ${text} here.`)[0]).toMatchObject({ kind, value: secret });
  const spelt = [...text].map((one) => `\\u${one.charCodeAt(0).toString(16).padStart(4, '0')}`).join('');
  expect(masked(spelt)).toContain('[masked]');
  const forms = [`\x1b[31m${text}\x1b[0m`, `鍵は${text}です`, `"${text}".`, inJson(inJson(`Line\n${text}\n`))];
  for (const form of [...forms, inJson(text).replaceAll('/', '\\/')])
    expect(masked(form).replaceAll('\\/', '/')).not.toContain(secret.slice(-10));
});

test('every rule of the preset is either used or replaced', () => {
  const replaced = 'aws gcp privatekey basicauth openai anthropic database-connection-string filter-comments';
  expect(rules.map(({ meta }) => meta.id.replace('@secretlint/secretlint-rule-', '')).sort()).toEqual(
    [...Object.keys(ISSUERS), ...replaced.split(' ')].sort(),
  );
  for (const [name] of Object.values(ISSUERS)) expect(PLANTED.map(({ kind }) => kind)).toContain(`${name} token`);
});

test.each([
  ['rsa', 'pkcs8'],
  ['rsa', 'pkcs1'],
  ['ec', 'sec1'],
  ['ed25519', 'pkcs8'],
])('knows each line of a %s key in %s, however it is laid out', (type, format) => {
  const pem = privateKey(type, format);
  const lines = pem.trim().split('\n');
  const forms = [
    pem,
    pem.replaceAll('\n', '\r\n'),
    lines.join(' '),
    lines.map((line, at) => `${String(at + 1).padStart(6)}→${line}`).join('\n'),
    lines.map((line, at) => `${at + 9}\t${line}`).join('\n'),
    JSON.stringify(lines.map((line) => `-${line}`)),
    JSON.stringify(lines.map((line) => `+${line}`)),
    inJson(inJson(pem)),
  ];
  for (const form of forms)
    for (const line of bodyOf(pem).filter(({ length }) => length > 4)) expect(masked(form)).not.toContain(line);
  const after = ' and then the commit 0123456789abcdef0123456789abcdef01234567 followed';
  expect(masked(`${lines[0]}\n${lines[1]}${after}`)).toBe(`${lines[0]}\n[masked]${after}`);
});

test.each([
  'postgres://postgres:postgres@localhost/db',
  'mysql://user:password@host/db',
  ['https://ann:$', '{TOKEN}@github.com/a/b'].join(''),
  'https://ann:$TOKEN@github.com/a/b',
  'https://ann:<password>@host and https://ann:****@host',
  'http://localhost:3000/@vite/client',
  'http://localhost:3000?mail=ann@example.org',
  'ssh://git@host:22/a@b',
  'Authorization: Bearer YOUR_ACCESS_TOKEN_HERE',
  'Bearer authentication/authorization',
  ['sk-', 'ant-api03-', 'x'.repeat(40)].join(''),
  ['sk-', 'ant-api03-your-key-goes-right-here'].join(''),
  ['AK', 'IAIOSFODNN7EXAMPLE'].join(''),
  'API_KEY=process.env.WEATHER_API_KEY_V2',
  'MAX_TOKEN=claude-3-5-sonnet-20241022',
  `task-${noise(1, 40)} npm_config_registry_with_a_long_name hf_hub_download_the_model`,
  `${noise(2, 80)}/AI${'za'}${noise(3, 35)}+${noise(4, 80)}`,
  `text.startsWith("-----BEGIN ${'PRIVATE'} KEY-----") && isLongEnoughToBeTheRealThingOrNot(text)`,
])('leaves %s alone', (text) => {
  expect(masked(text)).toBe(text);
});

test('masks each of two tokens in a row, and says what they were', () => {
  const { secret } = PLANTED.find(({ kind }) => kind === 'GitHub token');
  expect(masked(`${secret}/${secret} ${KEY}`)).toBe('ghp_[masked]/ghp_[masked] sk-ant-api03-[masked]');
});

test.each([
  'eyJ.',
  '-eyJa.eyJ',
  '://a:',
  '://a:b@',
  'sk-',
  'ghp_',
  'Bearer ',
  '\\',
  '=a;Password=',
  'API_KEY=',
  '-----BEGIN PRIVATE KEY-----',
])('gets through a megabyte of %s', (piece) => {
  expect(masked(`${piece.repeat(1e6 / piece.length)} ${KEY}`)).not.toContain(KEY);
});
