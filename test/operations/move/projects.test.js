import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { move, repair, undo } from '../../../src/index.ts';
import { recover } from '../../../src/operations/recover.ts';
import { crashStates, putBack, snapshot } from '../../support/crashes.js';
import {
  cdce,
  cdceJson,
  configDir,
  filesUnder,
  folder,
  home,
  read,
  recordsOf,
  sentTags,
  write,
} from '../../support/harness.js';
import {
  daysOld,
  everythingKept,
  folderOf,
  historyFile,
  prompt,
  ranIn,
  stateFile,
  stateOf,
} from '../../support/moving.js';
import { family, goOn, openInClient } from '../../support/projects.js';
import { media, png, text, thought } from '../../support/session-builder.js';

const at = (cwd, { id }) => folderOf(cwd, `${id}.jsonl`);
const cwdsIn = (file) => [...new Set(recordsOf(read(file)).flatMap(({ cwd }) => cwd ?? []))];
const entries = (file = stateFile()) => JSON.parse(read(file)).projects;
const memoriesOf = (cwd) => snapshot(folderOf(cwd, 'memory'));
function remember(cwd, files) {
  for (const [name, content] of Object.entries(files)) write(folderOf(cwd, 'memory', name), content);
}

/** Holds a move to its dry run, lets `check` look, and holds the undo to every byte and time. */
async function moving(old, cwd, check) {
  const before = everythingKept();
  const planned = cdceJson(['move', old, '--cwd', cwd, '--dry-run']);
  expect(everythingKept()).toEqual(before);
  const result = cdceJson(['move', old, '--cwd', cwd]);
  expect([result.failure, result]).toEqual([undefined, planned]);
  await check(result);
  expect(cdce(['undo', result.moved[0]?.id ?? cwd])).toMatchObject({ status: 0, stderr: '' });
  expect(everythingKept()).toEqual(before);
}

function expectRefused(old, cwd, words) {
  const before = everythingKept();
  for (const flags of [['--dry-run'], []])
    expect(cdce(['move', old, '--cwd', cwd, ...flags])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining(words),
    });
  expect(everythingKept()).toEqual(before);
}

describe('a project', () => {
  test('takes along its memory, subfolders, worktrees, copies, prompts and entries, and keeps each time', async () => {
    const [old, now] = [home('app'), folder('shop')];
    const below = ['', '/docs', '/.claude/worktrees/fix'];
    const sessions = below.map((rest) => ranIn(old + rest));
    for (const [days, { file }] of sessions.entries()) daysOld(file, days + 1);
    const times = sessions.map(({ file }) => fs.statSync(file).mtime);
    const aside = [`${sessions[0].id}.orphaned-1767225600-ab12.jsonl`, `${sessions[0].id}.jsonl.superseded-17`];
    for (const name of aside) write(folderOf(old, name), sessions[0].bytes);
    write(folderOf(old, `._${sessions[0].id}.jsonl`), Buffer.of(0, 5, 22, 7));
    const neighbour = ranIn(`${old}-2`);
    remember(old, { 'MEMORY.md': '- [Beds](topics/beds.md)\n', 'topics/beds.md': 'North.' });
    remember(`${old}-2`, { 'MEMORY.md': 'Mine.' });
    fs.mkdirSync(folderOf(`${old}/docs`, 'memory'));
    const history = (root) =>
      `${prompt(root, 1)}{"torn\n${prompt(`${old}-2`, 2)}${prompt(`${root}/docs`, 2, { display: `é "project":"${old}"` }).replace('\n', '\r\n')}`;
    const state = (root) =>
      stateOf({ [root]: { allowedTools: ['Read'] }, [`${old}-2`]: {}, [`${root}/docs`]: { lastCost: 1 } }).replace(
        ': 3',
        ': 3.0',
      );
    write(historyFile(), history(old));
    for (const file of [stateFile(), home('.claude.json')]) write(file, state(old));

    await moving(old, now, (result) => {
      expect(result).toMatchObject({ moved: { length: 3 }, prompts: 2, entries: 4 });
      for (const [nth, rest] of below.entries()) {
        expect(read(at(now + rest, sessions[nth]))).toBe(String(sessions[nth].bytes).replaceAll(old, now));
        expect([fs.statSync(at(now + rest, sessions[nth])).mtime, fs.existsSync(folderOf(old + rest))]).toEqual([
          times[nth],
          false,
        ]);
      }
      expect(aside.map((name) => cwdsIn(folderOf(now, name)))).toEqual([[now], [now]]);
      expect(memoriesOf(now)).toEqual({
        'MEMORY.md': '- [Beds](topics/beds.md)\n',
        topics: null,
        'topics/beds.md': 'North.',
      });
      expect([read(neighbour.file), memoriesOf(`${old}-2`)]).toEqual([
        String(neighbour.bytes),
        { 'MEMORY.md': 'Mine.' },
      ]);
      expect([historyFile(), stateFile(), home('.claude.json')].map(read)).toEqual([
        history(now),
        state(now),
        state(now),
      ]);
    });
  });

  test('merges with what is there, and overwrites nothing', async () => {
    const [old, now] = [home('old'), folder('new')];
    const [mover, native, both] = [ranIn(old), ranIn(now), ranIn(old, 'both')];
    goOn(write(at(now, both), both.bytes));
    write(folderOf(old, both.id, 'tool-results/a.txt'), 'output');
    const continued = read(at(now, both));
    remember(old, { 'MEMORY.md': '- [Same](same.md)\n- [Old beds](beds.md)\n', 'beds.md': 'old', 'same.md': 'same' });
    remember(now, { 'MEMORY.md': '- [Same](same.md)\n- [New beds](beds.md)', 'beds.md': 'new', 'same.md': 'same' });
    write(
      stateFile(),
      stateOf({
        [old]: {
          allowedTools: ['Read', 'Edit'],
          mcpServers: { a: { args: [1] }, b: { args: [2] } },
          lastCost: 1,
          trusted: true,
        },
        [now]: { allowedTools: ['Read', 'Grep'], mcpServers: { a: { args: [3] } }, lastCost: 2 },
      }),
    );
    await moving(old, now, ({ remarks }) => {
      expect([cwdsIn(at(now, mover)), read(native.file), read(at(now, both))]).toEqual([
        [now],
        String(native.bytes),
        continued,
      ]);
      expect([read(folderOf(now, both.id, 'tool-results/a.txt')), fs.existsSync(folderOf(old))]).toEqual([
        'output',
        false,
      ]);
      expect(memoriesOf(now)).toEqual({
        'MEMORY.md': '- [Same](same.md)\n- [New beds](beds.md)\n- [Old beds](beds-2.md)\n',
        'beds.md': 'new',
        'beds-2.md': 'old',
        'same.md': 'same',
      });
      const mcpServers = { a: { args: [3] }, b: { args: [2] } };
      expect(read(stateFile())).toBe(
        stateOf({ [now]: { allowedTools: ['Read', 'Grep', 'Edit'], mcpServers, lastCost: 2, trusted: true } }),
      );
      expect(remarks.join()).toMatch(/beds-2\.md.*both indexes.*MCP server "a"/);
    });
  });

  test('is told apart from another whose folder has the same encoded name', async () => {
    const [old, twin, now] = [home('my/app'), home('my-app'), folder('new')];
    const [mover, stayer] = [ranIn(old), ranIn(twin)];
    remember(old, { 'MEMORY.md': 'Shared.' });
    await moving(old, now, () => {
      expect([cwdsIn(at(now, mover)), read(stayer.file)]).toEqual([[now], String(stayer.bytes)]);
      expect([now, twin].map(memoriesOf)).toEqual(Array(2).fill({ 'MEMORY.md': 'Shared.' }));
    });
  });

  test('stays in its folder where the new path has the same encoded name', async () => {
    const [old, now] = [home('my_app'), folder('my-app')];
    const { file } = ranIn(old);
    remember(old, { 'MEMORY.md': 'Kept.' });
    await moving(old, now, () => expect([cwdsIn(file), memoriesOf(now)]).toEqual([[now], { 'MEMORY.md': 'Kept.' }]));
  });

  test('can move into itself, where what is there already stays', async () => {
    const [old, now] = [home('app'), folder('app/v1')];
    const [outer, inner] = [ranIn(old), ranIn(now)];
    write(historyFile(), prompt(old, 1) + prompt(now, 2));
    await moving(old, now, () => {
      expect([outer, inner].map((s) => cwdsIn(at(now, s)))).toEqual([[now], [now]]);
      expect(read(historyFile())).toBe(prompt(now, 1) + prompt(now, 2));
    });
  });

  test('can move up, with a child that takes its place', async () => {
    const [now, old, child] = ['a', 'a/b', 'a/b/b'].map(folder);
    const [first, second] = [ranIn(old), ranIn(child)];
    remember(old, { 'MEMORY.md': 'Outer.' });
    remember(child, { 'MEMORY.md': 'Inner.' });
    write(stateFile(), stateOf({ [child]: { n: 2 }, [old]: { n: 1 } }));
    write(historyFile(), prompt(old, 1) + prompt(child, 1));
    await moving(old, now, () => {
      expect([cwdsIn(at(now, first)), cwdsIn(at(old, second))]).toEqual([[now], [old]]);
      expect([now, old, child].map(memoriesOf)).toEqual([{ 'MEMORY.md': 'Outer.' }, { 'MEMORY.md': 'Inner.' }, {}]);
      expect([entries(), read(historyFile())]).toEqual([
        { [now]: { n: 1 }, [old]: { n: 2 } },
        prompt(now, 1) + prompt(old, 1),
      ]);
    });
  });

  test.each([
    ['Windows', 'C:\\Users\\Jo Ann', '\\', 'C:/Users/Jo Ann/'],
    ['macOS', '/Users/jo', '/', '/Users/jo/'],
  ])('comes over from %s with all the others, in one command', async (_, user, slash, typed) => {
    const [app, site, now] = [[user, 'app'].join(slash), [user, 'work', 'site'].join(slash), folder('code')];
    const stored = (s) =>
      [user, '.claude', 'projects', path.basename(folderOf(app)), s.id, 'tool-results', 'a.txt'].join(slash);
    const first = ranIn(app, 'app', (s) => s.toolTurn({}, { content: `Saved to:\n${stored(s)}\nPreview` }));
    const second = ranIn(site);
    write(folderOf(app, first.id, 'tool-results/a.txt'), 'output');
    remember([user, 'swept'].join(slash), { 'MEMORY.md': 'No session is left.' });
    folder('code/swept');
    write(stateFile(), stateOf({ [app.replaceAll('\\', '/')]: { n: 1 } }));
    await moving(typed, now, () => {
      const file = at(`${now}/app`, first);
      expect([cwdsIn(file), cwdsIn(at(`${now}/work/site`, second))]).toEqual([[`${now}/app`], [`${now}/work/site`]]);
      const result = recordsOf(read(file)).find(({ message }) => message.content[0].tool_use_id).message.content[0]
        .content;
      expect(read(result.split('\n')[1])).toBe('output');
      expect([entries(), memoriesOf(`${now}/swept`)]).toEqual([
        { [`${now}/app`]: { n: 1 } },
        { 'MEMORY.md': 'No session is left.' },
      ]);
    });
  });

  test('moves with no session at all, by a bare name, and though a link stands in its place', async () => {
    const [old, now] = [home('old'), folder('new')];
    remember(old, { 'MEMORY.md': 'Alone.' });
    await moving('old', now, () => expect(memoriesOf(now)).toEqual({ 'MEMORY.md': 'Alone.' }));
    const s = ranIn(old);
    fs.symlinkSync(now, old, 'junction');
    await moving(old, now, () => expect(cwdsIn(at(now, s))).toEqual([now]));
  });

  test('takes along the prompts and the entry of files with a byte order mark', async () => {
    const [old, now] = [home('old'), folder('new')];
    const texts = (cwd) => [`\ufeff${prompt(cwd, 1)}${prompt(cwd, 2)}`, `\ufeff${stateOf({ [cwd]: {} })}`];
    const files = [historyFile(), stateFile()].map((file, nth) => write(file, texts(old)[nth]));
    await moving(old, now, () => expect(files.map((file) => fs.readFileSync(file, 'utf8'))).toEqual(texts(now)));
  });

  test('keeps a folder that the user named, and its sessions', async () => {
    const [old, now] = [home('old'), folder('new')];
    const s = ranIn(old);
    const named = path.join(configDir(), 'projects/garden');
    fs.renameSync(folderOf(old), named);
    await moving(old, now, () => expect(cwdsIn(path.join(named, `${s.id}.jsonl`))).toEqual([now]));
  });

  test('stays as it is when moved to where it is, and no other JSONL is carried off', () => {
    const cwd = folder('repo');
    ranIn(cwd);
    ranIn(`${cwd}/.claude/worktrees/fix`);
    const rows = write(home('data/rows.jsonl'), '{"cwd":"/srv","row":1}\n');
    expectRefused(rows, cwd, 'not a Claude Code session');
    const before = everythingKept();
    expect([cdce(['move', cwd, '--cwd', cwd]).stdout, everythingKept()]).toEqual([
      expect.stringContaining('Already'),
      before,
    ]);
  });

  test('changes a linked `.claude.json` once, and is taken back by its old path', async () => {
    const [old, now] = [home('old'), folder('new')];
    ranIn(old);
    fs.symlinkSync(write(stateFile(), stateOf({ [old]: {} })), home('.claude.json'));
    expect([cdceJson(['move', old, '--cwd', now]).entries, entries(home('.claude.json'))]).toEqual([1, { [now]: {} }]);
    await undo(old);
    expect([entries(), fs.lstatSync(home('.claude.json')).isSymbolicLink()]).toEqual([{ [old]: {} }, true]);
  });

  test('is refused whole where a client runs in it, a session has two versions, or the entries are no JSON', () => {
    const [old, now] = [home('old'), folder('new')];
    const s = ranIn(old);
    const running = openInClient('another', { cwd: `${old}/docs`, pidDomain: 'darwin' });
    expectRefused(old, now, 'is running in');
    openInClient(s.id, { pidDomain: 'darwin' });
    expectRefused(old, now, 'is open in');
    fs.rmSync(running);
    write(stateFile(), '{"projects":');
    expectRefused(old, now, 'not valid JSON');
    fs.rmSync(stateFile());
    write(at(now, s), String(s.bytes).replace('Reply', 'Other'));
    expectRefused(old, now, 'lacks part');
  });
});

describe('a folder as the target', () => {
  test('is never searched where it is no project, as on a second run', () => {
    const [old, now] = [folder('old'), folder('new')];
    const { bytes, id } = ranIn(old);
    for (const name of ['test/chat.jsonl', 'test/chat/helper.py', `${id}.jsonl`]) write(path.join(old, name), bytes);
    const own = snapshot(old);
    expect(cdce(['move', old, '--cwd', now]).status).toBe(0);
    for (const target of [old, home('never')]) expectRefused(target, now, 'has no project at or below');
    expect(snapshot(old)).toEqual(own);
    expect([cdceJson(['undo', old]).command, snapshot(old)]).toEqual(['move', own]);
  });

  test('has none of its subfolders read', async () => {
    const deep = folder('tree/a/b');
    const listed = vi.spyOn(fs, 'readdirSync');
    await expect(move(home('tree'), { cwd: folder('new') })).rejects.toThrow('has no project');
    const folders = listed.mock.calls.map(([one]) => String(one));
    vi.restoreAllMocks();
    expect(folders.filter((one) => one.startsWith(path.dirname(deep)))).toEqual([]);
  });

  test('is a project also in a folder named "projects"', async () => {
    const [old, now] = [folder('projects/app'), folder('new')];
    ranIn(old);
    remember(old, { 'MEMORY.md': 'Kept.' });
    await moving(old, now, () => expect(memoriesOf(now)).toEqual({ 'MEMORY.md': 'Kept.' }));
  });

  test.each(['.claude/projects/-srv-app', 'saved/-srv-app', 'copy'])('stands for its sessions at %s', async (place) => {
    const [s, now] = [ranIn('/srv/app'), folder('new')];
    fs.mkdirSync(path.dirname(home(place)), { recursive: true });
    fs.renameSync(folderOf('/srv/app'), home(place));
    await move(home(place), { cwd: now });
    expect(cwdsIn(at(now, s))).toEqual([now]);
  });
});

describe('a project without a session that names it', () => {
  test('is known by its subagents, which get the new path, with or without their session', async () => {
    const [old, now] = ['/srv/work/app', folder('new')];
    const s = ranIn(old);
    write(s.file, '');
    write(folderOf(old, 'agent-1.jsonl'), s.bytes);
    write(folderOf(old, 'agent-2.jsonl'), String(s.bytes).replaceAll(s.id, 'swept'));
    remember(old, { 'MEMORY.md': 'Kept.' });
    await moving('/srv/work', now, () => {
      const place = `${now}/app`;
      expect([1, 2].map((nth) => cwdsIn(folderOf(place, `agent-${nth}.jsonl`)))).toEqual([[place], [place]]);
      expect([memoriesOf(place), fs.existsSync(folderOf(old))]).toEqual([{ 'MEMORY.md': 'Kept.' }, false]);
    });
  });

  test('is named where nothing tells its path', async () => {
    const now = folder('new');
    for (const cwd of ['/srv/work/app', '/srv/workshop']) remember(cwd, { 'MEMORY.md': 'Whose?' });
    expectRefused('/srv/work', now, folderOf('/srv/work/app'));
    ranIn('/srv/work/lib');
    await moving('/srv/work', now, ({ remarks }) =>
      expect(remarks).toEqual([expect.stringContaining(folderOf('/srv/work/app'))]),
    );
  });
});

describe('the paths in a session', () => {
  test('that was filed by hand are both those that it began in and those of its project', async () => {
    const [first, old, now] = ['/srv/app', home('old'), folder('new')];
    const s = ranIn(old, 'by hand', (one) => {
      for (const line of one.turn()) line.cwd = first;
      one.turn();
    });
    for (const target of [old, s.id]) await moving(target, now, () => expect(cwdsIn(at(now, s))).toEqual([now]));
  });

  test("follow it in its transcripts and subagents' notes, but not in the user's files", async () => {
    const [old, now] = [home('old'), folder('new')];
    const s = ranIn(old);
    const note = (cwd) => JSON.stringify({ description: `Read ${folderOf(cwd, s.id, 'a.txt')}` });
    const names = ['transcript.md', 'trimmed/transcript-1a.md', 'subagents/agent-a.meta.json', 'outputs/transcript.md'];
    for (const name of names) write(folderOf(old, s.id, name), note(old));
    await moving(old, now, () =>
      expect(names.map((name) => read(folderOf(now, s.id, name)))).toEqual([now, now, now, old].map(note)),
    );
    await move(old, { cwd: now });
    write(folderOf(now, s.id, names[2]), '{}');
    await undo(s.id);
    expect(read(folderOf(old, s.id, names[2]))).toBe('{}');
  });

  test('after /cd, are those of the project that it is filed under', async () => {
    const [a, b, now] = [home('a'), home('b'), folder('new')];
    const s = ranIn(b, 'cd', (one) => {
      for (const line of one.turn()) line.cwd = a;
      one.meta('relocated', { relocatedCwd: b });
      one.turn();
    });
    ranIn(a);
    await moving(a, now, () => expect(read(s.file)).toBe(String(s.bytes)));
    for (const target of [b, s.id])
      await moving(target, now, () => expect(read(at(now, s))).toBe(String(s.bytes).replaceAll(`"${b}"`, `"${now}"`)));
  });

  test('follow the repository in a worktree, and never make the repository pass for one', async () => {
    const [repo, now] = [folder('repo'), folder('new')];
    const worktreePath = `${repo}/.claude/worktrees/fix`;
    const s = ranIn(worktreePath, 'tree', (one) => {
      one.meta('worktree-state', { worktreeSession: { originalCwd: repo, worktreePath, worktreeName: 'fix' } });
      one.meta('file-history-snapshot', { snapshot: { trackedFileBackups: { [`${worktreePath}/a.js`]: {} } } });
      one.turn();
    });
    await moving(repo, now, () =>
      expect(read(at(`${now}/.claude/worktrees/fix`, s))).toBe(String(s.bytes).replaceAll(repo, now)),
    );
    await moving(worktreePath, repo, () =>
      expect([recordsOf(read(at(repo, s)))[0].worktreeSession, cwdsIn(at(repo, s))]).toEqual([null, [repo]]),
    );
  });

  test('do not depend on a first prompt that the picker can read', async () => {
    const [old, now] = [home('old'), folder('new')];
    const s = ranIn(old, 'long', (one) => {
      one.ask([text(one.tag()), media(png(400, 400, 0))]);
      one.stamp.cwd = `${old}/src`;
      one.reply();
    });
    for (const target of [old, s.id])
      await moving(target, now, () => expect(cwdsIn(at(now, s))).toEqual([now, `${now}/src`]));
  });

  test('change nothing that was said, and no other byte', async () => {
    const [old, now] = [home('old'), folder('né "w"')];
    const s = ranIn(old, 'odd', (one) => {
      const [ask, , , , reply] = one.toolTurn({ input: { cwd: old } }, { content: `{"cwd":"${old}"} ${one.tag()}` });
      one.spoil(ask, (json) => `\ufeff${json.replace('"cwd":', '"n":1.0, "cwd" : ')}\r\n`);
      one.spoil(reply, (json) => Buffer.concat([Buffer.from('{"torn'), Buffer.of(0xff, 10), Buffer.from(json)]));
    });
    const field = (cwd) => Buffer.from(`${JSON.stringify(cwd)},"sessionId"`).toString('latin1');
    await moving(old, now, () =>
      expect(fs.readFileSync(at(now, s), 'latin1')).toBe(s.bytes.toString('latin1').replaceAll(field(old), field(now))),
    );
  });

  test('lead to the transcript, the memory and the files of a trim, and cost only the thinking after them', async () => {
    const [old, now] = [home('old'), folder('new')];
    const named = (cwd, { id }) =>
      [`${id}.jsonl`, `${id}/trimmed/1.txt`, 'memory/MEMORY.md'].map((name) => folderOf(cwd, name));
    const s = ranIn(old, 'paths', (one) => {
      one.ask();
      one.reply([thought({ thinking: 'Before.' }), text(one.tag())]);
      for (const file of named(old, one)) one.ask(`${one.tag()} See ${file}.`);
      one.reply([thought({ thinking: 'After.' }), text(one.tag())]);
    });
    for (const file of named(old, s).slice(1)) write(file, 'kept');
    await moving(old, now, ({ moved: [{ changes }] }) => {
      const moved = read(at(now, s));
      expect([...moved.matchAll(/See (.*?)\."/g)].map(([, file]) => fs.existsSync(file) && file)).toEqual(
        named(now, s),
      );
      expect([sentTags(moved), moved.match(/Before|After/g)]).toEqual([s.expected, ['Before']]);
      expect(changes.map(({ check }) => check)).toContain('signed-thinking');
    });
  });
});

describe('undo', () => {
  test.each([
    ['/srv/me', '/'],
    ['C:\\Users\\me', '\\'],
  ])('takes either path of a move of all below %s, and counts the same sessions', (old, slash) => {
    const now = folder('new');
    const [app] = ['app', 'lib'].map((name) => ranIn(old + slash + name));
    for (const end of ['.orphaned-1-a.jsonl', ' (conflicted copy).jsonl'])
      write(app.file.replace('.jsonl', end), app.bytes);
    write(path.join(now, 'data.jsonl'), app.bytes);
    const before = everythingKept();
    for (const target of [old, old + slash, `${old}${slash}app`, now]) {
      expect(cdce(['move', old, '--cwd', now]).stdout).toContain('Moved 2 sessions');
      expect([cdce(['undo', target]).stdout, everythingKept()]).toEqual([
        expect.stringContaining(': 2 sessions'),
        before,
      ]);
    }
  });

  test.skipIf(process.platform === 'win32')('gives folders their permissions back, which the move kept', async () => {
    const [old, now] = [home('old'), folder('new')];
    const { id } = ranIn(old);
    remember(old, { 'MEMORY.md': 'Private.', 'topics/a.md': 'So is this.' });
    const foldersAt = (cwd) => ['', 'memory', 'memory/topics'].map((name) => folderOf(cwd, name));
    const modesAt = (cwd) => foldersAt(cwd).map((one) => fs.statSync(one).mode & 0o777);
    const modes = [0o700, 0o750, 0o700];
    for (const [nth, one] of foldersAt(old).entries()) fs.chmodSync(one, modes[nth]);
    await moving(old, now, () => expect(modesAt(now)).toEqual(modes));
    expect(modesAt(old)).toEqual(modes);
    remember(now, { 'topics/b.md': 'Open.' });
    await move(old, { cwd: now });
    await undo(id);
    expect(modesAt(old)).toEqual(modes);
  });

  test('leaves a later memory where it is, with its entry in an index, and says so', async () => {
    const [old, now] = [home('old'), folder('new')];
    const { id } = ranIn(old);
    const memories = { 'MEMORY.md': '# Index\n- [x](x.md)\n', 'x.md': 'x' };
    remember(old, memories);
    await move(old, { cwd: now });
    remember(now, { 'MEMORY.md': '# Index\n- [é](é.md)\n- [x](x.md)\n', 'é.md': 'later' });
    expect(cdce(['undo', id]).stdout).toContain(`stay in ${folderOf(now, 'memory')}`);
    expect([old, now].map(memoriesOf)).toEqual([
      memories,
      { 'MEMORY.md': Buffer.from('- [é](é.md)\n').toString('latin1'), 'é.md': 'later' },
    ]);
  });

  test('keeps the prompts and settings that came later, and earlier changes can still be taken back', async () => {
    const [old, now] = [home('old'), folder('new')];
    const { id, file } = family('a', old);
    const broken = read(file);
    await repair(id);
    ranIn(old);
    fs.mkdirSync(folderOf(old, 'memory'));
    write(historyFile(), prompt('/pruned', 0) + prompt(old, 1) + prompt(now, 2));
    write(
      stateFile(),
      stateOf({ [old]: { allowedTools: ['Edit'] }, [now]: { allowedTools: ['Read'] }, [`${old}/a`]: { n: 1 } }),
    );
    await move(old, { cwd: now });

    write(historyFile(), read(historyFile()).replace(prompt('/pruned', 0), '') + prompt(now, 3));
    write(
      stateFile(),
      stateOf({ [now]: { allowedTools: ['Read', 'Edit', 'Grep'], n: 3 }, [`${now}/a`]: { n: 2 }, '/other': {} }),
    );
    fs.mkdirSync(folderOf(old, 'memory'), { recursive: true });
    expect((await undo(now)).command).toBe('move');
    expect(read(historyFile())).toBe(prompt(old, 1) + prompt(now, 2) + prompt(now, 3));
    expect(entries()).toEqual({
      [old]: { allowedTools: ['Edit'] },
      [now]: { allowedTools: ['Read', 'Grep'], n: 3 },
      [`${old}/a`]: { n: 2 },
      '/other': {},
    });
    expect([(await undo(id)).command, read(file)]).toEqual(['fix', broken]);
  });
});

describe('a kill at any step leaves all old or all new', () => {
  const kept = () => Object.entries(snapshot(configDir())).filter(([name]) => !/^cdce|\.lock$/.test(name));

  test.each(['move', 'undo', 'move of prompts and entries alone'])('%s', async (name) => {
    const [old, now] = [home('old'), folder('new')];
    const s = name.includes('alone') ? undefined : ranIn(old);
    if (s) for (const cwd of [old, now]) remember(cwd, { 'MEMORY.md': `${cwd}\n`, 'beds.md': cwd });
    write(historyFile(), prompt(old, 1) + prompt(now, 1));
    write(stateFile(), stateOf({ [old]: { a: 1 }, [now]: { b: 2 } }));
    if (name === 'undo') await move(old, { cwd: now });
    const before = kept();
    const states = await crashStates(configDir(), () => (name === 'undo' ? undo(s.id) : move(old, { cwd: now })));
    const after = kept();
    // A lock that the kill left would only be waited for.
    const restart = (state) =>
      putBack(configDir(), Object.fromEntries(Object.entries(state).filter(([file]) => !file.endsWith('.lock'))));
    const outcomes = new Set();
    for (const state of states) {
      restart(state);
      const again = await crashStates(configDir(), () => recover(configDir()));
      const settled = kept();
      expect([before, after]).toContainEqual(settled);
      outcomes.add(JSON.stringify(settled));
      for (const second of again.filter((one, step) => step % 3 === 0 && JSON.stringify(one).includes('patching'))) {
        restart(second);
        await recover(configDir());
        expect(kept()).toEqual(settled);
      }
    }
    expect(outcomes.size).toBe(2);
  });
});

describe('growth', () => {
  /** Calls to the file system, the names that it lists, and the bytes of JSON that are parsed. */
  async function workOf(sessions) {
    const [old, now] = [home(`old${sessions}`), folder(`new${sessions}`)];
    for (let nth = 0; nth < sessions; nth++) family(`${sessions}/${nth}`, `${old}/p${nth % (sessions / 10)}`);
    const calls = Object.keys(fs).flatMap((name) =>
      /^(?!realpath).*Sync$/.test(name) && fs[name] ? vi.spyOn(fs, name) : [],
    );
    const parse = vi.spyOn(JSON, 'parse');
    expect(await move(old, { cwd: now })).toHaveLength(sessions);
    const sum = (items, sizeOf) => items.reduce((total, item) => total + sizeOf(item), 0);
    const work = [
      sum(calls, ({ mock }) => mock.calls.length),
      sum(fs.readdirSync.mock.results, ({ value }) => value?.length ?? 0),
      sum(parse.mock.calls, ([json]) => json.length),
    ];
    vi.restoreAllMocks();
    return work;
  }

  test('ten times the sessions take ten times the work', async () => {
    const [few, many] = [await workOf(20), await workOf(200)];
    for (const [nth, amount] of many.entries()) expect(amount / few[nth]).toBeLessThan(12);
  });

  test('each part of a file is written before much more of it is read', async () => {
    const old = home('old');
    const s = ranIn(old, 'big', (one) => {
      for (let turn = 0; turn < 2000; turn++)
        [one.ask(`${folderOf(old, one.id, 'a.txt')} ${'beans '.repeat(700)}`), one.reply()];
    });
    write(folderOf(old, s.id, 'a.txt'), '');
    const [reads, writes, parse] = [vi.spyOn(fs, 'readSync'), vi.spyOn(fs, 'writeFileSync'), vi.spyOn(JSON, 'parse')];
    await move(old, { cwd: folder('new') });
    const written = writes.mock.invocationCallOrder.filter((_, nth) => writes.mock.calls[nth][1].length > 10_000);
    const held = new Map();
    for (const [nth, order] of reads.mock.invocationCallOrder.entries()) {
      const next = written.findIndex((other) => other > order);
      if (next > 0) held.set(next, (held.get(next) ?? 0) + reads.mock.results[nth].value);
    }
    const parsed = parse.mock.calls.length;
    vi.restoreAllMocks();
    expect([held.size > 20, Math.max(...held.values()) < 1e6, parsed < 200]).toEqual([true, true, true]);
    expect([filesUnder(folderOf(old)), read(at(home('new'), s)).includes(folderOf(old))]).toEqual([[], false]);
  });
});
