import path from 'node:path';
import { type Step, stepsOf } from './shell-steps.ts';

/** What a shell command does to files, as far as its text tells. In the order in which it happens. */
export type Effect =
  /** A here-document that is written out as it stands. */
  | { kind: 'write'; path: string; text: string; appends: boolean; isSure: boolean }
  /** `to` is the copy's own path, unless that is a folder. */
  | { kind: 'copy'; from: string; to: string; moves: boolean; isSure: boolean }
  /** It may change these files, folders or patterns. */
  | { kind: 'touch'; paths: string[] }
  /** It runs a script, which may change what its text names. */
  | { kind: 'run'; script: string };

/** The path that a command reaches when nothing bounds it. */
export const EVERYTHING = '*';

const anyOf = (...lists: string[]) => new RegExp(`^(?:${lists.join('|')})(?:\\s|$)`);

const TARGET = String.raw`(?:"([^"$\`]+)"|'([^']+)'|([^\s"'$\`<>|&;*~]+))`;
const WRITE = new RegExp(String.raw`^(?:cat\s*(>>?)|(?:cat\s*\|\s*)?tee\s(-a\s)?)\s*${TARGET}(?:\s*>\s*/dev/null)?$`);
const CHANGE_FOLDER = new RegExp(String.raw`^cd\s+${TARGET}$`);
const COPY = /^(cp|mv)(?: -[afprRv]+)?((?: +(?:"[^"$`]+"|'[^']+'|[^-\s"'$`<>|&;*?~][^\s"'$`<>|&;*?]*)){2,})$/;

/** These change no file of a chat, but by a redirect. A command that is in no list here may change any. */
const ONLY_READS = anyOf(
  'cat|ls|head|tail|wc|grep|rg|echo|printf|pwd|stat|file|diff|cmp|du|df|mkdir|chmod|test|\\[\\[?|which|tree|sed -n',
  'cd|true|false|exit|set|export|sleep|date|cut|tr|nl|od|jq|column|basename|dirname|realpath|md5sum|sha\\d+sum|for|read',
  'find(?!.*\\s-(?:exec|ok|delete|fprint|fls))|(?:sort|uniq)(?: -[a-np-z\\d]+)*$|unzip -l|pdfinfo|identify|command -v',
  '(?:python[\\d.]* -m )?pip3? (?:install|list|show)|npm (?:install|i|ls|list)|apt(?:-get)?|[\\w.]+ --version|node --check',
);
/** These change only what their arguments name. */
const BOUNDED = anyOf('sed|rm|rmdir|cp|mv|ln|tee|touch|truncate|sort|uniq|zip|gzip|pandoc|pdftotext|pdftoppm|ffmpeg');
const INTERPRETER = /^(?:python[\d.]*|node|ruby)(?:\s+(?:-u\s+)?(?:(-[ce]\s|-(?:\s|$))|([^\s-]\S*))|$)/;
/** Code that finds its files as it runs. */
const ROAMS = /glob|listdir|scandir|iterdir|walk|readdir|subprocess|system\(|popen|child_process|environ|Dir[.[]/i;
const ASSIGNMENTS = /^(?:\w+=(?:"[^"]*"|'[^']*'|\$\([^)]*\)|\S*)(?:\s+|$))*(?:sudo\s+|timeout\s+\d+\s+)?/;
const REDIRECT = /'[^']*'|"[^"]*"|[\d&]?>[>|]?\s*(&\d|(?:"[^"]*"|'[^']*'|[^\s"']+)+)/g;

const operandsIn = (text: string) => (text.match(/(?:"[^"]*"|'[^']*'|[^\s"']+)+/g) ?? []).map(unquoted);
const unquoted = (word: string) => word.replace(/"([^"]*)"|'([^']*)'/g, '$1$2');
const unexpanded = (text: string) => text.replace(/("[^"]*")|'[^']*'/g, '$1');

/** The paths that a program's text may name. */
export function pathsInCode(code: string): string[] {
  if (ROAMS.test(code)) return [EVERYTHING];
  // A name with a space in it is one word only between its quotes.
  const quoted = Array.from(code.matchAll(/"([^"\n]+)"|'([^'\n]+)'/g), ([, double, single]) => double ?? single ?? '');
  const words = code.match(/[^\s"'`<>|&;(),=:[\]{}*?\\]+/g) ?? [];
  // A name that is put together, such as `part{n}.txt`, is as good as a pattern.
  const built = quoted
    .filter((text) => /\.\w{1,5}$/.test(text))
    .map((text) => text.replace(/\$?\{.*\}|%\w|^(?=\.\w+$)/, '*'));
  return [...new Set([...words, ...built, ...quoted.filter((text) => !/[*?[{]/.test(text))])].filter((word) =>
    /[^./~]/.test(word),
  );
}

function touchesOf({ text, parts, document }: Step, resolve: (file: string) => string): Effect[] {
  const [paths, effects]: [string[], Effect[]] = [[], []];
  const name = (words: string) => {
    if (/[$`]/.test(unexpanded(words))) paths.push(EVERYTHING);
    else for (const word of operandsIn(words)) paths.push(resolve(word.replace(/^--?[\w-]+=/, '')));
  };
  const substituted = Array.from(unexpanded(text).matchAll(/\$\(\s*([^)]{0,200})|`/g), ([, inner = '']) => inner);
  if (!substituted.every((inner) => ONLY_READS.test(inner))) paths.push(EVERYTHING);
  for (const part of parts) {
    const command = part
      .replace(REDIRECT, (match, target) => {
        if (target) name(target);
        return target ? '' : match;
      })
      .trim()
      .replace(ASSIGNMENTS, '');
    if (!command || ONLY_READS.test(command)) continue;
    const [run, flag, script] = INTERPRETER.exec(command) ?? [];
    const rest = command.slice(run?.length);
    const code = /^-[ce]/.test(flag ?? '') ? rest.slice(1) : document?.text;
    if (BOUNDED.test(command)) name(command.replace(BOUNDED, ''));
    else if (script) {
      effects.push({ kind: 'run', script: resolve(unquoted(script)) });
      name(rest);
    } else if (run && code !== undefined && !/\$\w/.test(document?.isLiteral ? '' : code))
      for (const word of pathsInCode(`${code} ${rest}`)) paths.push(word);
    else paths.push(EVERYTHING);
  }
  return paths.length ? [...effects, { kind: 'touch', paths }] : effects;
}

function copiesOf([, tool, operands = '']: string[], isSure: boolean, resolve: (file: string) => string): Effect[] {
  const files = operandsIn(operands);
  const target = files.pop() ?? '';
  const isFolder = files.length > 1 || /(^|\/)(\.|outputs|)$/.test(target);
  return files.map((file) => ({
    kind: 'copy',
    from: resolve(file),
    to: resolve(isFolder ? `${target}/${path.posix.basename(file)}` : target),
    moves: tool === 'mv',
    isSure,
  }));
}

export function effectsOf(command: string): Effect[] {
  const [effects, outer]: [Effect[], string[]] = [[], []];
  let folder = '';
  const resolve = (file = '') => (file.startsWith('/') ? path.posix.normalize(file) : path.posix.join(folder, file));
  for (const step of stepsOf(command)) {
    const { text, document, isConditional } = step;
    if (step.enters) outer.push(folder);
    const [write, change, copy] = [document && WRITE.exec(text), CHANGE_FOLDER.exec(text), COPY.exec(text)];
    if (copy) for (const effect of copiesOf(copy, !isConditional, resolve)) effects.push(effect);
    else if (change && !isConditional) folder = resolve(change[1] ?? change[2] ?? change[3]);
    else if (/^cd(\s|$)/.test(text)) folder = '';
    else if (document && write) {
      const [file, appends] = [resolve(write[3] ?? write[4] ?? write[5]), write[1] === '>>' || Boolean(write[2])];
      effects.push({ kind: 'write', path: file, text: document.text, appends, isSure: !isConditional });
      // With no quotes around the delimiter, the shell fills in variables.
      if (!document.isLiteral && /[$`\\]/.test(document.text)) effects.push({ kind: 'touch', paths: [file] });
    } else for (const effect of touchesOf(step, resolve)) effects.push(effect);
    if (step.leaves) folder = outer.pop() ?? folder;
  }
  return effects;
}
