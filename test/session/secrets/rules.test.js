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
  'function f(e){user=e.user;password=e.password;return 1}',
  'function f(e){host=e.host;password=e.p1;port=e.port}',
  'f(a=1;password=self.password)',
  'connect(host=h, user=u, password=db_password)',
  'server=cfg.server;password=readPassword(cfg);',
  'cs = "Server=db;Password="+cfg.Password+";"',
  'https://x.test/login?user=a&password=required',
  'USER=dev;PWD=/home/dev/work/Project2024/src;OLDPWD=/home/dev',
  'password: Base64UrlEncodedString',
  'apiKey = settings.oauth2ClientSecretValue',
  'const secret = deriveSha256Secret(k1,n2)',
  'secret: projects/123456/secrets/db-pass/versions/1',
  'PRIVATE_KEY=/home/dev/Project2024abcdef/key.pem',
  'PASSWORD = "^(?=.*[a-z])(?=.*[0-9])[A-Za-z0-9]{12,64}$"',
  `USDC_TOKEN = "0x${noise(5, 40, 'hex')}"`,
  `https://${noise(6, 32, 'hex')}@o1.ingest.sentry.io/1`,
  'risk-admin-dashboard-2024-final-draft network_test_HandlesHttp2ConnectionReset',
  ['key-sk-', 'ant-api03-masked-75ca7b8e'].join(''),
  ['xo', 'xb-masked-for-the-bot-75ca7b8e'].join(''),
  `if (pem.startsWith("-----BEGIN ${'PRIVATE'} KEY-----")) {\n  parsePkcs8PrivateKeyFromPemString\n}`,
  `const HEAD = "-----BEGIN ${'PRIVATE'} KEY-----"\nfunc MarshalPKCS8PrivateKeyFromPEMString`,
])('leaves %s alone', (text) => {
  expect(masked(text)).toBe(text);
});

const TOKENS = PLANTED.filter(({ secret, text }) => secret === text);
const piecesOf = (secret) => [secret.slice(-8), secret.slice(-18, -10)];

test.each(TOKENS)('knows the $kind among terminal codes, in italics and before a suffix (%#)', ({ secret }) => {
  const grepped = `\x1b[01;31m\x1b[K${secret.slice(0, 3)}\x1b[m\x1b[K${secret.slice(3)}`;
  for (const text of [`KEY=\x1b[m\x1b[K${secret}`, `^[[K${secret}`, grepped, `_${secret}_`, `${secret}_old`])
    for (const form of [text, inJson(text)])
      for (const piece of piecesOf(secret)) expect(masked(form), form).not.toContain(piece);
});

test.each(TOKENS.filter(({ kind }) => !/^(API key|Hugging|SendGrid|Vercel|Databricks)/.test(kind)))(
  'knows the $kind glued to a word (%#)',
  ({ secret }) => expect(masked(`mykey${secret} x`)).toMatch(/^mykey\S*\[masked\] x$/),
);

test.each([
  ['API_SECRET=§\nNEXT=1', `${noise(1, 20)}!tail9Xk2Lm`],
  ['API_SECRET=§ ./run', `${noise(1, 20)};t(il,9Xk2Lm`],
  ['DB_PASSWORD=§', `${noise(2, 6)}!7${noise(3, 9)}`],
  ['DB_PASSWORD="§"', `${noise(2, 6)}!#7${noise(3, 5)}&*${noise(4, 6)}`],
  ["SECRET_KEY = '§'", `django-insecure-${noise(5, 9)}$(^@4${noise(6, 11)}%)=${noise(7, 9)}`.toLowerCase()],
  ['apiKey := "§"'],
  ['apiKey: §', noise(12, 32, 'letters')],
  ["SECRET_KEY = '§'", [1, 2, 3, 4, 5].map((seed) => noise(seed, 6).toLowerCase()).join('*_-')],
  ['const API_KEY: string = "§";'],
  ['const API_KEY: &\'static str = "§";'],
  ['os.environ["FOO_API_KEY"] = "§"'],
  ['{"password":"§","user":"a"}'],
  ['<password>§</password>'],
  ['**API_KEY**: `§`'],
  ['SECRET_KEY_BASE=§'],
  ['\x1b[KAPI_KEY\x1b[m\x1b[K=§'],
  ['GET /beds?api_key=§&page=2'],
  ['f(api_key=config.key,secret=§)'],
  ['host=db user=a password=§ dbname=x', `7${noise(8, 9)}`],
  ['Password=§;Server=db', `7!${noise(8, 8)}`],
  ['jdbc:mysql://db/x?user=a&password=§&ssl=true', 'hunter'],
  ['AccountName=a;AccountKey=§;EndpointSuffix=core.test', `/${noise(9, 40)}+${noise(10, 44)}==`],
  ['https://§:x-oauth-basic@git.test/a', noise(11, 40, 'hex')],
])('masks exactly the value in %j', (text, secret = `4${noise(text, 31)}`) => {
  const line = text.replace('§', () => secret);
  expect(masked(line)).toBe(text.replace('§', '[masked]'));
  expect(masked(inJson(line))).toBe(inJson(text.replace('§', '[masked]')));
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
  'eyJ',
  'sk-ant-',
  'password=',
  '\x1b[K',
  '-----BEGIN PRIVATE KEY-----',
])('gets through a megabyte of %s', (piece) => {
  expect(masked(`${piece.repeat(1e6 / piece.length)} ${KEY}`)).not.toContain(KEY);
});
