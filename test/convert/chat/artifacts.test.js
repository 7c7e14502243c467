import path from 'node:path';
import { expect, test } from 'vitest';
import { chatOf } from '../../support/chat-builder.js';
import { filesUnder, home, read } from '../../support/harness.js';
import { fromDisk, sentText, storedBy } from '../../support/imports.js';
import { create, OUTPUTS, present, shell, tool } from '../../support/project-chat.js';

const FILE = `${OUTPUTS}/plan.txt`;
const after = (...calls) =>
  fromDisk(chatOf('replay', ['Plan.', [...create('plan.txt', 'draft\n'), ...calls.flat()]]), {
    archive: home('archive'),
  });

test.each([
  [`cat > ${FILE} << 'EOF'\nlast $HOME\nEOF`, 'last $HOME\n'],
  [`cat <<EOF >"${FILE}"\nlast\nEOF\necho done`, 'last\n'],
  [`cd ${OUTPUTS} && cat > ./plan.txt <<-END\n\tlast\n\tEND`, 'last\n'],
  ['tee plan.txt > /dev/null << "X"\nlast\nX', 'last\n'],
  [`cat >> ${FILE} << EOF\nmore\nEOF`, 'draft\nmore\n'],
  [`cat > /tmp/other.sh << 'A'\ncat > ${FILE} << B\nno\nB\nA`, 'draft\n'],
  [`ls -l ${FILE} && cat ${FILE} 2>&1 | head`, 'draft\n'],
  [`cd /home/claude && cat > 'new plan' << EOF\nlast\nEOF\ncp "new plan" ${FILE}`, 'last\n'],
  [`cat > /tmp/plan.txt << EOF\nlast\nEOF\nmv -f /tmp/plan.txt ${OUTPUTS}/`, 'last\n'],
  ['pip install openpyxl', 'draft\n'],
  [`cd ${OUTPUTS}\n(cd /tmp; true)\ncat > plan.txt << 'EOF'\nlast\nEOF`, 'last\n'],
  [`if true; then echo "a; b"; fi\nmkdir -p x && cat > ${FILE} << 'EOF'\nlast\nEOF`, 'last\n'],
  [`# it's only a look\nfor f in ${OUTPUTS}/*; do echo "$(wc -l $f)"; done; find ${OUTPUTS} -name '*.txt'`, 'draft\n'],
  [`sed -i 's/a$/b/' ${OUTPUTS}/*.md /tmp/plan.txt; rm -rf /tmp/*; cp /tmp/a.png ${OUTPUTS}/`, 'draft\n'],
  [`python3 -c "\nx = 2 * 3; open('${OUTPUTS}/sum.csv', 'w').write(str(x / 2))"`, 'draft\n'],
  [`cat > /tmp/plot.py << 'EOF'\nsave('${OUTPUTS}/plot.png')\nEOF\npython3 /tmp/plot.py 2>&1 | tail`, 'draft\n'],
])('after %j the file has its last text', async (command, last) => {
  const result = await after(shell(command));
  expect([read(path.join(result.archive, 'artifacts/plan.txt')), storedBy(result)]).toEqual([
    last,
    { 'outputs/plan.txt': last },
  ]);
  expect([result.stored[0].state, filesUnder(result.archive).includes('possibly-stale.txt')]).toEqual([
    'replayed',
    false,
  ]);
});

test.each(
  Object.entries({
    sed: [shell(`sed -i s/draft/last/ ${FILE}`)],
    'a redirect': [shell('echo last >> plan.txt')],
    'a copy of an unknown file': [shell(`cp /tmp/built.txt ${FILE}`)],
    'a pattern': [shell(`sed -i s/draft/last/ ${OUTPUTS}/*.txt`)],
    'a loop': [shell(`cd ${OUTPUTS}; for f in *.txt; do sed -i s/draft/last/ $f; done`)],
    'find -exec': [shell(`find ${OUTPUTS} -type f -exec sed -i s/draft/last/ {} +`)],
    xargs: [shell('grep -rl draft / | xargs sed -i s/draft/last/')],
    'a script that globs': [shell("python3 - << 'EOF'\nfor f in glob.glob(PATTERN): open(f, 'w')\nEOF")],
    'a script that names its folder': [shell(`python3 -c "open(join('${OUTPUTS}', name), 'w')"`)],
    'a script that puts its name together': [shell(`python3 -c "open(f'{stem}.txt', 'w')"`)],
    'a script that was never seen': [shell('python3 /tmp/fix.py')],
    'a script that loads another': [
      tool('create_file', { path: '/home/claude/writer.py', file_text: "open('plan.txt', 'w')" }),
      tool('create_file', { path: '/home/claude/main.py', file_text: 'import writer' }),
      shell('python main.py'),
    ],
    'an unknown program': [shell('make')],
    'a substituted command': [shell('echo "$(make)"')],
    'a copy of a folder': [shell(`cp -r /tmp/other/. ${OUTPUTS}/`)],
    'a move of its folder': [shell(`mv ${OUTPUTS} /tmp/old`)],
    'a path in a variable': [shell(`cat > $DIR/$NAME << 'EOF'\nlast\nEOF`)],
    'an inline script': [shell(`python3 << 'EOF'\nopen('${FILE}', 'w').write('last')\nEOF`)],
    'a script that names it': [
      tool('create_file', { path: '/home/claude/make.py', file_text: "open('plan.txt', 'w')" }),
      shell('python make.py'),
    ],
    'a here-document with variables': [shell(`cat > ${FILE} << EOF\n$(date)\nEOF`)],
    'a command that failed': [shell(`cat > ${FILE} << 'EOF'\nlast\nEOF\nfalse`, { is_error: true })],
    'an edit of other text': [tool('str_replace', { path: FILE, old_str: 'absent', new_str: 'last' })],
  }),
)('after %s it is marked as possibly stale', async (_, calls) => {
  const result = await after(...calls);
  expect([result.stored[0].state, result.remarks]).toEqual(['stale', [expect.stringMatching(/stale.*plan\.txt/)]]);
  expect(sentText(result)).toMatch(/plan\.txt.*possibly stale/);
  expect(read(path.join(result.archive, 'possibly-stale.txt'))).toContain('artifacts/plan.txt');
});

test.each([
  `if false; then\ncat > ${FILE} << 'EOF'\nwrong\nEOF\nfi`,
  `test -f ${FILE} || cat > ${FILE} << 'EOF'\nwrong\nEOF`,
  `[ -f x ] && cat > ${FILE} << 'EOF'\nwrong\nEOF`,
  `reset() {\ncat > ${FILE} << 'EOF'\nwrong\nEOF\n}`,
  `exit 0\ncat > ${FILE} << 'EOF'\nwrong\nEOF`,
])('the write in %j may not have run, and replaces nothing', async (command) => {
  const result = await after(shell(command));
  expect([result.stored[0].state, storedBy(result)]).toEqual(['stale', { 'outputs/plan.txt': 'draft\n' }]);
});

test('a moved file is stored under its new name, and as an earlier version where it was handed over', async () => {
  const move = shell(`mv ${FILE} ${OUTPUTS}/final.txt`);
  const result = await after(move);
  expect([storedBy(result), filesUnder(path.join(result.archive, 'artifacts'))]).toEqual([
    { 'outputs/final.txt': 'draft\n' },
    ['final.txt'],
  ]);
  expect((await after(present('plan.txt'), move)).stored).toMatchObject([
    { name: `${OUTPUTS}/final.txt`, state: 'replayed' },
    { name: FILE, state: 'earlier' },
  ]);
});

test('a file that is written anew is no longer stale', async () => {
  const result = await after(shell(`sed -i s/a/b/ ${FILE}`), create('plan.txt', 'last\n'));
  expect([result.stored[0].state, storedBy(result)]).toEqual(['replayed', { 'outputs/plan.txt': 'last\n' }]);
});

test('widgets are saved as artifacts', async () => {
  const widgets = ['<svg id="a"/>', '<div>b</div>', '<div>c</div>'].map((widget_code) =>
    tool('visualize:show_widget', { title: 'beds', widget_code }),
  );
  const result = await fromDisk(chatOf('widgets', ['Draw.', widgets.flat()]), { archive: home('archive') });
  expect(storedBy(result)).toEqual({
    'outputs/beds.svg': '<svg id="a"/>',
    'outputs/beds.html': '<div>b</div>',
    'outputs/beds-2.html': '<div>c</div>',
  });
  expect([result.carried.artifacts, filesUnder(path.join(result.archive, 'artifacts')).length]).toEqual([3, 3]);
});
