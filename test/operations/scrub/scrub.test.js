import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { diagnose, move, repair, scrub, stripThinking, trim, undo } from '../../../src/index.ts';
import { crashStates, putBack, snapshot } from '../../support/crashes.js';
import {
  cdce,
  cdceJson,
  configDir,
  fixturesIn,
  folder,
  home,
  install,
  isPosix,
  read,
  recordsOf,
  sentContent,
  sentTags,
  session,
  write,
} from '../../support/harness.js';
import { overlongSession } from '../../support/long-session.js';
import { anthropicKey, bodyOf, KEY, noise, PLANTED, privateKey } from '../../support/secrets.js';
import { linesChanged, media, png, text, thought, uuid } from '../../support/session-builder.js';

const ERASED = '[secret erased]';
const config = (...parts) => path.join(configDir(), ...parts);
const beside = (file, name) => path.join(file.replace(/\.jsonl$/, ''), name);
const prompt = (s, display, more) =>
  `${JSON.stringify({ display, project: '/srv/garden', sessionId: s.id, ...more })}\n`;
const thinkingIn = (file) => read(file).match(/"type":"thinking"/g)?.length ?? 0;

/** The files of the config folder with any 14 characters from the end or the middle of a secret. */
const holders = (...secrets) =>
  Object.entries(snapshot(configDir()))
    .filter(([, content]) =>
      secrets.some((one) =>
        [one.slice(-14), one.slice(16, 30)].some((piece) => piece.length > 9 && content?.includes(piece)),
      ),
    )
    .map(([name]) => name);

const leaking = (seed = 'leak', secret = KEY) =>
  session(seed, (s) => {
    s.toolTurn();
    s.ask(`Use ${secret} ${s.tag()}`);
    s.reply([thought(), text(`Reply ${s.tag()}`)]);
    s.toolTurn();
  });

describe('every copy goes', () => {
  test('of every kind, from every place, and an earlier fix still undoes', async () => {
    const pem = privateKey();
    const secrets = [...PLANTED.map(({ secret }) => secret), ...bodyOf(pem)];
    const [all, loose] = [`${PLANTED.map((one) => one.text).join('\n')}\n${pem}`, secrets.join('\n')];
    const s = session('everywhere', (s) => {
      s.meta('custom-title', { customTitle: `Use ${KEY.slice(0, 40)}…` });
      s.meta('queue-operation', { operation: 'enqueue', content: loose });
      s.unsent(() => [s.ask(loose), s.reply([thought({ thinking: KEY }), text(loose)])]);
      s.compact();
      s.ask(`${all} ${s.tag()}`);
      const call = s.call({
        input: { command: loose, env: { [KEY]: 1, [secrets[1]]: 2 }, body: JSON.stringify({ loose }) },
      });
      s.reply([thought({ thinking: loose }), call]);
      const structuredPatch = [{ lines: pem.split('\n').map((line) => `+${line}`) }];
      s.answer(
        call,
        { content: `${loose} ${s.tag()}` },
        { toolUseResult: { stdout: loose, structuredPatch, id: KEY } },
      );
      s.reply();
      s.rewound()[0].message.content = loose;
      s.turn();
      s.meta('api-request-blob', { blob: JSON.stringify({ messages: [loose] }) });
      s.meta('last-prompt', { lastPrompt: `Use ${KEY.slice(0, 60)}` });
      s.lines.push(`junk ${KEY} junk\n`);
      s.turn()[0].parentUuid = s.newId();
    });
    const file = install(s);
    write(beside(file, 'subagents/agent-a.jsonl'), session('agent', (a) => a.ask(loose, { isSidechain: true })).bytes);
    write(beside(file, 'subagents/agent-a.meta.json'), JSON.stringify({ description: loose }, null, 2));
    for (const name of ['tool-results/a.txt', 'trimmed/a.txt', 'transcript-1.md']) write(beside(file, name), loose);
    write(file.replace('.jsonl', '.orphaned-1-a.jsonl'), s.bytes);
    write(
      config('history.jsonl'),
      prompt(s, loose) + prompt({ id: uuid(1) }, 'Hi', { pastedContents: { 1: { content: all } } }),
    );
    write(config('cdce/guard/log.jsonl'), `${JSON.stringify({ kind: 'failed', message: loose })}\n`);
    write(config('cdce/cache/labels.json'), { title: KEY });
    await repair(file);

    const result = await scrub(s.id);
    expect(holders(...secrets)).toEqual([]);
    expect(result.secrets.map(({ kind }) => kind).sort()).toEqual(
      [...PLANTED.map(({ kind }) => kind), 'private key'].sort(),
    );
    expect([result.remaining, thinkingIn(file)]).toEqual([[], 0]);
    expect(sentTags(read(file))).toEqual(s.expected);
    expect(JSON.stringify(sentContent(read(file)))).toContain(ERASED);
    expect(read(file)).toContain(`"env":{"${ERASED}":1,"${ERASED} 2":2}`);
    expect((await diagnose(file)).verdict).toBe('healthy');

    expect(await undo(s.id)).toMatchObject({ command: 'fix' });
    expect(read(file)).toContain(`\njunk ${ERASED} junk\n`);
    expect(holders(...secrets)).toEqual([]);
    await repair(file);
    expect(sentTags(read(file))).toEqual(s.expected);
    expect((await scrub(s.id)).files).toEqual([]);
  });

  test.each([
    ['escaped slashes', (json) => json.replaceAll('/', '\\/')],
    ['\\u escapes', (json) => json.replaceAll('A', '\\u0041')],
    ['CRLF', (json) => json.replaceAll('\n', '\r\n')],
    ['a BOM', (json) => `\ufeff${json}`],
    ['no last line end', (json) => json.trimEnd()],
    [
      'pretty-printing',
      (json) =>
        recordsOf(json)
          .map((one) => `${JSON.stringify(one, null, 2)}\n`)
          .join(''),
    ],
    [
      'UTF-16 at its end',
      (json) =>
        Buffer.concat([Buffer.from(json.replace(/\n.*/s, '\n')), Buffer.from(json.replace(/.*\n/, ''), 'utf16le')]),
    ],
  ])('from a file with %s, and nothing else changes', async (_, saved) => {
    const { text: assigned, secret } = PLANTED.find(({ kind }) => kind === 'AWS secret key');
    const bytesWith = (first, second) =>
      saved(String(session('saved', (s) => [s.turn(), s.ask(`é\n${first}\n${second}`), s.reply()]).bytes));
    const file = install({ id: uuid('saved'), bytes: bytesWith(KEY, assigned) });
    await scrub(file);
    expect(fs.readFileSync(file)).toEqual(Buffer.from(bytesWith(ERASED, assigned.replace(secret, ERASED))));
  });

  test('from compacted history over 5 MiB, and across the blocks of a large output', async () => {
    const s = session('large', (s) => [s.ask(KEY), s.reply([text('beans '.repeat(1e6))]), s.compact(), s.toolTurn()]);
    const [file, pem] = [install(s), privateKey()];
    const outputs = [256 * 1024 - 20, 256 * 1024 - 400].map((length, at) =>
      write(beside(file, `tool-results/${at}.txt`), `${' '.repeat(length)}${at ? pem : KEY}\n`),
    );
    await scrub(file);
    expect(linesChanged(s.bytes, fs.readFileSync(file))).toEqual([1]);
    expect(read(outputs[0]).trim()).toBe(ERASED);
    expect(bodyOf(read(outputs[1]))).toEqual(bodyOf(pem).map(() => ERASED));
  });

  test("from a trim's stubs, files and backup, which still undoes", async () => {
    const s = overlongSession();
    for (const { message } of s.lines)
      for (const block of [message?.content].flat())
        if (block?.type === 'tool_result' && typeof block.content === 'string') block.content += `\n${KEY}`;
    const file = install(s);
    await trim(file, { maxTokens: 20_000 });
    expect(holders(KEY).length).toBeGreaterThan(3);
    const sent = sentTags(read(file));
    await scrub(file);
    expect([holders(KEY), sentTags(read(file))]).toEqual([[], sent]);
    await undo(file);
    expect([holders(KEY), sentTags(read(file))]).toEqual([[], sentTags(s.bytes)]);
    expect(fs.existsSync(beside(file, 'trimmed'))).toBe(false);
  });

  test('from a fork, and from the backups of a session that is gone', async () => {
    const s = leaking();
    const [file, fork] = [install(s), install({ id: uuid('fork'), bytes: s.bytes })];
    await scrub(file);
    expect(read(fork)).toBe(read(file));
    await stripThinking(install(leaking('gone')));
    fs.rmSync(path.join(path.dirname(file), `${uuid('gone')}.jsonl`));
    await scrub(uuid('gone'));
    expect(holders(KEY)).toEqual([]);
  });

  test("but a session's own id is no secret", async () => {
    const file = install(session('id', (s) => s.ask(`SESSION_TOKEN=${s.id}, see ${s.id}/tool-results/a.txt`)));
    expect((await scrub(file)).secrets).toEqual([]);
  });

  test('but a password that is a plain word goes only where it is a password', async () => {
    const said = (word) => `mysql://ann:${word}@db/x, PGPASSWORD=${word}, and the garden`;
    const file = install(session('word', (s) => s.ask(said('garden'))));
    await scrub(file);
    expect(recordsOf(read(file))[0]).toMatchObject({ cwd: '/srv/garden', message: { content: said(ERASED) } });
  });
});

describe('thinking', () => {
  test('goes from the secret on, on every branch, and stays before it', async () => {
    const s = session('thinking', (s) => {
      s.toolTurn();
      s.parallelTurn().results[0].message.content[0].content += ` ${KEY}`;
      const fork = s.tip;
      s.unsent(() => s.toolTurn());
      s.tip = fork;
      s.toolTurn();
    });
    const file = install(s);
    expect(await scrub(file)).toMatchObject({ removedThinking: 2 });
    expect([thinkingIn(file), sentTags(read(file))]).toEqual([2, sentTags(s.bytes)]);
  });

  test('stays where only a display copy, a title or an abandoned branch held it', async () => {
    const s = session('unsent', (s) => {
      s.toolTurn()[3].toolUseResult = { stdout: KEY };
      s.rewound()[0].message.content = KEY;
      s.meta('ai-title', { aiTitle: KEY });
      s.toolTurn();
    });
    const file = install(s);
    await scrub(file);
    expect(read(file)).toBe(String(s.bytes).replaceAll(KEY, ERASED));
  });

  test('that damage hides does not come back with a repair', async () => {
    const s = leaking();
    s.spoil(s.lines[6], (json) => `${json.slice(0, -1)}\n`);
    s.toolTurn()[0].parentUuid = s.newId();
    const file = install(s);
    await scrub(file);
    await repair(file);
    expect([thinkingIn(file), sentTags(read(file))]).toEqual([1, s.expected]);
  });
});

describe('--text', () => {
  test.each([
    'type',
    'user',
    'uuid',
    'assistant',
    'tool_use',
    'content',
    'file_path',
    'Read',
    '2026',
    'null',
    'U2lnbmVk',
    'AAAA',
    '","r',
    'garden',
    'erased',
    uuid('text').slice(0, 8),
  ])('%s breaks nothing', async (given) => {
    const picture = media(png(300, 300, 0));
    const make = (said) => session('text', (s) => [s.toolTurn(), s.ask([picture, text(`So ${said}.`)]), s.reply()]);
    const file = install(make(given));
    await scrub(file, { text: given });
    await scrub(file, { text: given });
    expect(read(file).replaceAll(`tidy-${ERASED}-`, 'tidy-garden-')).toBe(String(make(ERASED).bytes));
  });

  test('comes from stdin, in any spelling, also cut short, and is never printed', () => {
    const [odd, long, pin] = ['pä"ss\\nw 🌱', 'the spare key is under the red pot', '48392017'];
    const s = session('stdin', (s) => {
      s.meta('ai-title', { aiTitle: `${long.slice(0, 24)}…` });
      s.toolTurn({
        input: { name: odd, pin: Number(pin), body: JSON.stringify({ odd }), url: encodeURIComponent(odd) },
      });
      s.ask(`${long}, and the spare key is under discussion`);
    });
    const file = install(s);
    const { stdout, status } = cdce(['scrub', s.id, '--text', pin, '--text', '-'], { input: `${odd}\r\n\n${long}\n` });
    expect([status, [odd, long, pin].filter((one) => stdout.includes(one))]).toEqual([0, []]);
    const records = recordsOf(read(file));
    expect(records[0].aiTitle).toBe(`${ERASED}…`);
    expect(records[3].message.content[0].input).toEqual({
      name: ERASED,
      pin: ERASED,
      body: `{"odd":"${ERASED}"}`,
      url: ERASED,
    });
    expect(records.at(-1).message.content).toBe(`${ERASED}, and the spare key is under discussion`);
  });

  test.each([
    [['--text', 'ab'], '4 characters'],
    [['--text', '-'], 'held none'],
    [['--all'], 'not both'],
  ])('%j is refused', (args, message) => {
    expect(cdce(['scrub', install(leaking()), ...args], { input: '' })).toMatchObject({
      status: 2,
      stderr: expect.stringContaining(message),
    });
  });
});

describe('earlier changes', () => {
  test('all undo, in order, with what was said between them and since', async () => {
    const s = leaking();
    s.toolTurn()[0].parentUuid = s.newId();
    let file = install(s);
    const goOn = () => {
      const from = s.lines.length;
      s.ask(`Again ${KEY} ${s.tag()}`);
      s.reply([thought(), text(`Reply ${s.tag()}`)]);
      fs.appendFileSync(
        file,
        s.lines
          .slice(from)
          .map((line) => `${JSON.stringify(line)}\n`)
          .join(''),
      );
    };
    await repair(file);
    goOn();
    [{ to: file }] = await move(file, { cwd: folder('new') });
    goOn();
    await stripThinking(file);
    goOn();
    await scrub(s.id);
    for (const command of ['strip-thinking', 'move', 'fix']) {
      expect(sentTags(read(file))).toEqual(s.expected);
      const undone = await undo(s.id);
      file = undone.path;
      expect([undone.command, holders(KEY)]).toEqual([command, []]);
    }
    await repair(file);
    expect(sentTags(read(file))).toEqual(s.expected);
  });

  test("such as a project's move, undo with the prompt history", async () => {
    const [old, s] = [folder('old'), leaking()];
    for (const line of s.lines) line.cwd = old;
    const file = install(s, old);
    write(file.replace('.jsonl', '.orphaned-1-a.jsonl'), s.bytes);
    write(beside(file, 'tool-results/a.txt'), KEY);
    write(config('history.jsonl'), prompt(s, KEY, { project: old, timestamp: 1 }));
    await move(old, { cwd: folder('new') });
    await scrub(s.id);
    await undo(s.id);
    expect([holders(KEY), sentTags(read(file))]).toEqual([[], s.expected]);
    expect(read(config('history.jsonl'))).toBe(prompt(s, ERASED, { project: old, timestamp: 1 }));
  });

  test('of a session that is not targeted undo too, though its backup is scrubbed', async () => {
    const other = install(leaking('other'));
    await stripThinking(other);
    await scrub(install(leaking()));
    await undo(other);
    expect([holders(KEY), sentTags(read(other))]).toEqual([[], leaking('other').expected]);
  });
});

test.each(fixturesIn('damaged').filter(({ sent }) => sent.length))(
  '$name is scrubbed before or after its repair, and resumes the same',
  async ({ bytes, sent, name }) => {
    const planted = Buffer.from(bytes.toString('latin1').replaceAll('Prompt say-', `Prompt ${KEY} say-`), 'latin1');
    const [first, second] = ['first', 'second'].map((place) => write(home(place, `${uuid(name)}.jsonl`), planted));
    await scrub(first);
    await repair(first);
    const { written } = await repair(second);
    await scrub(second);
    expect([first, second].map((file) => sentTags(read(file)))).toEqual([sent, sent]);
    if (written) await undo(second);
    expect([...holders(KEY), ...[first, second].filter((file) => read(file).includes(KEY.slice(20, 40)))]).toEqual([]);
  },
);

describe('the write', () => {
  test('leaves other files alone, names those with the secret, and keeps times', () => {
    const [s, other] = [leaking(), leaking('other')];
    const [file, otherFile, clean] = [s, other, leaking('clean', 'nothing')].map((one) => install(one));
    const second = anthropicKey('b');
    write(config('history.jsonl'), prompt(s, KEY) + prompt(other, second));
    const named = [
      config('file-history/a/b@v1'),
      config('settings.json'),
      path.join(path.dirname(file), 'memory/a.md'),
    ];
    for (const one of named) write(one, `key: ${KEY}\n`);
    fs.utimesSync(file, 1e9, 1e9);
    const [before, { ino }] = [snapshot(configDir()), fs.statSync(clean)];

    const dry = cdce(['scrub', s.id, '--dry-run']);
    expect(dry.stdout).toContain(`sk-ant-api03-********${KEY.slice(-4)}  2 copies, first at ${file}:6`);
    expect(dry.stdout).toMatch(/cannot be undone.*\nRevoke/);
    expect(snapshot(configDir())).toEqual(before);

    const { stdout, status } = cdce(['scrub', s.id]);
    for (const one of [...named, otherFile, `cdce scrub ${other.id.slice(0, 8)}`]) expect(stdout).toContain(one);
    expect([status, fs.statSync(file).mtimeMs]).toEqual([1, 1e12]);
    expect(read(config('history.jsonl'))).toBe(prompt(s, ERASED) + prompt(other, second));
    expect(
      cdceJson(['scrub', '--all'])
        .remaining.map((one) => one.path)
        .sort(),
    ).toEqual(named.sort());
    expect([holders(second), fs.statSync(clean).ino]).toEqual([[], ino]);
  });

  test('is refused whole for an open session, or a file that is no session', async () => {
    const [s, data] = [leaking(), write(home('data.jsonl'), `{"key":"${KEY}"}\n`)];
    for (const one of [s, leaking('closed')]) install(one);
    write(config('history.jsonl'), prompt(s, KEY));
    write(config(`sessions/${process.pid}.json`), { pid: process.pid, sessionId: s.id });
    await expect(scrub([], { all: true })).rejects.toThrow('is open in Claude Code');
    await expect(scrub(data)).rejects.toThrow('Nothing was changed');
    expect([holders(KEY).length, read(data)]).toEqual([3, `{"key":"${KEY}"}\n`]);
  });

  test.runIf(isPosix)("names a hard link, a picture and a link to a file of the user's", async () => {
    const [file, own] = [install(leaking()), write(home('own.env'), KEY)];
    const picture = write(beside(file, 'media/a.png'), Buffer.concat([png(1, 1), Buffer.from(` ${KEY}`)]));
    fs.symlinkSync(own, beside(file, 'linked.txt'));
    fs.linkSync(file, home('twin'));
    const { remaining } = await scrub(file);
    expect(remaining.map((one) => [one.path, one.reason])).toEqual([
      [file, 'hard link'],
      [picture, 'format'],
      [own, 'not a session'],
    ]);
    expect(read(own)).toBe(KEY);
  });

  test('is finished by the next run, wherever it is killed', async () => {
    const s = leaking();
    const file = install(s);
    write(beside(file, 'tool-results/a.txt'), KEY);
    write(config('history.jsonl'), prompt(s, KEY));
    await stripThinking(file);
    const states = await crashStates(configDir(), () => scrub(file));
    expect(states.length).toBeGreaterThan(15);
    for (const state of states) {
      putBack(configDir(), state);
      fs.rmSync(config('history.jsonl.lock'), { recursive: true, force: true });
      await scrub(file);
      expect(holders(KEY)).toEqual([]);
      await undo(file);
      expect([thinkingIn(file), sentTags(read(file))]).toEqual([1, s.expected]);
    }
  });
});

test('no command prints a secret', () => {
  const password = noise('printed', 14);
  const said = `${KEY} postgres://app:${password}@db/x`;
  const s = session('printed', (s) => {
    s.meta('custom-title', { customTitle: said });
    s.ask(said);
    s.reply([thought({ thinking: said, signature: '' }), text(said)]);
    s.rewound()[0].message.content = said;
    s.toolTurn({ input: { command: said } }, { content: said, stray: said });
    s.lines.push(`junk ${said}\n`);
  });
  const file = install(s);
  const formats = ['text', 'markdown', 'html', 'json'].map((format) => [
    'show',
    file,
    '--tools',
    '--branches',
    '--format',
    format,
  ]);
  const reports = [
    ['doctor', file],
    ['list'],
    ['find', 'postgres'],
    ['fix', file, '--diff', '--dry-run'],
    ['show', file, '--context'],
    ['scrub', file, '--dry-run'],
    ['fix', `no ${KEY}`],
  ];
  for (const args of [
    ['show', file],
    ['show', file, '--format', 'markdown'],
    ...formats,
    ...reports,
    ...reports.map((words) => [...words, '--json']),
  ]) {
    const { stdout, stderr } = cdce(args);
    expect(stdout + stderr, args.join(' ')).toContain('sk-ant-api03-');
    for (const piece of [KEY.slice(13, 21), password]) expect(stdout + stderr, args.join(' ')).not.toContain(piece);
  }
});

test('nothing prints a secret that only its key in a tool input shows', () => {
  const secrets = [1, 2, 3].map((seed) => `7${noise(seed, 9)}(${noise(-seed, 4)}!${noise(seed + 5, 6)}`);
  const inputs = [{ password: secrets[0], db: 'beds' }, { api_key: secrets[1] }, { env: { API_KEY: secrets[2] } }];
  const file = install(
    session('keyed', (s) => {
      for (const input of inputs) s.toolTurn({ name: 'mcp__db__open', input }, { content: 'ok '.repeat(9000) });
      s.turn();
    }),
  );
  const trimming = ['trim', file, '--max-tokens', '2000', '--dry-run', '--diff'];
  const reports = [['show', file, '--context'], ['find', 'mcp__db__open', '--tools'], trimming];
  const shown = ['text', 'markdown', 'html', 'json'].map((format) => ['show', file, '--tools', '--format', format]);
  for (const args of [['show', file], ...shown, ...reports, ...reports.map((words) => [...words, '--json'])]) {
    const { stdout } = cdce(args);
    expect(stdout, args.join(' ')).toContain(
      args.includes('--json') || args[0] !== 'trim' ? 'masked' : 'mcp__db__open',
    );
    for (const secret of secrets) expect(stdout, args.join(' ')).not.toContain(secret.slice(0, 10));
  }
});

test.each(['Grüße-zebra99', 'пароль', 'ключ', 'пароль-zebra', '一二三四', 'pass🔑word'])(
  'the text %s goes from UTF-16 of either byte order',
  async (secret) => {
    const file = install(session('wide', (s) => s.turn()));
    const little = (word) => Buffer.from(`\ufeffpw ${word} x\r\nда${word}нет\r\n${word}`, 'utf16le');
    const forms = [little, (word) => little(word).swap16()];
    const outputs = forms.map((form, at) => write(beside(file, `tool-results/${at}.txt`), form(secret)));
    await scrub(file, { text: [secret] });
    expect(outputs.map((output) => fs.readFileSync(output))).toEqual(forms.map((form) => form(ERASED)));
  },
);

test.runIf(process.platform === 'linux')('a file whose name is not UTF-8 is named', () => {
  const file = install(session('latin', (s) => s.turn()));
  const results = path.dirname(write(beside(file, 'tool-results/a.txt'), ''));
  fs.writeFileSync(Buffer.concat([Buffer.from(results), Buffer.from('/caf\xe9.txt', 'latin1')]), KEY);
  const { stdout, status } = cdce(['scrub', file]);
  expect([status, stdout]).toEqual([1, expect.stringMatching(/caf.\.txt: its name is not UTF-8/)]);
});

test.each([
  ['wifi-zebra-horse99-setup-75ca7b8e', 'secret-erased-75ca7b8e'],
  ['the-wifi-key-is-zebra-75ca7b8e', 'secret-erased-75ca7b8e'],
  [`${KEY.slice(0, 40).toLowerCase()}-75ca7b8e`, 'secret-erased-75ca7b8e'],
  ['a-zebra-75ca7b8e'],
  ['key-sk-ant-api03-masked-75ca7b8e'],
])('the slug %s keeps nothing of a secret (%#)', async (slug, expected = slug) => {
  const s = session('slugged', (s) => {
    s.ask(`Zebra_Horse99 ${KEY} ${s.tag()}`);
    s.reply();
    for (const line of s.lines) line.slug = slug;
  });
  const file = install(s);
  await scrub(file, { text: ['Zebra_Horse99'] });
  expect(new Set(recordsOf(read(file)).map((record) => record.slug))).toEqual(new Set([expected]));
});

test('a paste is part of the prompt that points to it', async () => {
  const s = session('pasted', (s) => s.turn());
  const [file, other] = [install(s), anthropicKey('other')];
  const pointing = (id, contentHash) => prompt({ id }, '[Pasted text #1]', { pastedContents: { 1: { contentHash } } });
  write(config('history.jsonl'), pointing(s.id, 'ab12') + pointing('another', 'cd34') + pointing(s.id, 'gone'));
  const pastes = Object.entries({ ab12: KEY, cd34: `${KEY} ${other}`, ef56: KEY }).map(([hash, content]) =>
    write(config('paste-cache', `${hash}.txt`), content),
  );
  expect((await scrub(file)).remaining).toMatchObject([{ path: pastes[2] }]);
  expect(pastes.map((paste) => read(paste))).toEqual([ERASED, `${ERASED} ${other}`, KEY]);
});

test('a line of many blocks loses every copy and nothing else, wherever the blocks meet', async () => {
  const output = (secret) => Array.from({ length: 9000 }, (_, at) => `${'\\'.repeat(at % 37)}\n${secret}`).join('"');
  const made = (secret) => session('long', (s) => s.turn() && s.ask(`${output(secret)} ${s.tag()}`));
  const file = install(made(KEY));
  expect((await scrub(file)).secrets).toMatchObject([{ copies: 9000 }]);
  expect(read(file) === String(made(ERASED).bytes)).toBe(true);
});
