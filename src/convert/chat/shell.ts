import path from 'node:path';

/** What a shell command does to files, as far as its text tells. In the order in which it happens. */
export type Effect =
  /** A here-document that is written out as it stands. */
  | { kind: 'write'; path: string; text: string; appends: boolean }
  /** `to` is the copy's own path. */
  | { kind: 'copy'; from: string; to: string }
  /** Anything else that could change a file: the words that may name one, and the script that it runs. */
  | { kind: 'touch'; words: string[]; script?: string | undefined };

const HERE_DOCUMENT = /(?<!<)<<(-?)[ \t]*(['"\\]?)([\w.-]+)['"]?/;
const TARGET = String.raw`(?:"([^"$\`]+)"|'([^']+)'|([^\s"'$\`<>|&;*~]+))`;
const WRITE = new RegExp(String.raw`^(?:cat\s*(>>?)|(?:cat\s*\|\s*)?tee\s(-a\s)?)\s*${TARGET}(?:\s*>\s*/dev/null)?$`);
const CHANGE_FOLDER = new RegExp(String.raw`^cd\s+${TARGET}$`);
const COPY = /^(?:cp|mv)(?: -[afpv]+)?((?: +(?:"[^"$`]+"|'[^']+'|[^-\s"'$`<>|&;*~][^\s"'$`<>|&;*]*)){2,})$/;
const ONLY_READS =
  /^(cat|ls|head|tail|wc|grep|rg|echo|printf|pwd|stat|file|diff|du|mkdir|chmod|test|which|tree|sed -n)(\s|$)/;
const RUNS_SCRIPT = /^(?:(?:python[\d.]*|node|bash|sh|ruby)\s+|\.\/)([^\s-]\S*)/;
const HARMLESS_REDIRECT = /\d?>\s*(&\d|\/dev\/null)/g;

export const wordsIn = (text: string): string[] => text.match(/[^\s"'`<>|&;(),=:[\]{}]+/g) ?? [];

function touchOf(step: string, body: string): Effect[] {
  const plain = step.replace(HARMLESS_REDIRECT, '');
  const onlyReads = plain.split('|').every((part) => ONLY_READS.test(part.trim()));
  const acting = onlyReads ? (/>.*/.exec(plain)?.[0] ?? '') : plain;
  const [run = '', script] = RUNS_SCRIPT.exec(acting) ?? [];
  const rest = `${acting.slice(run.length)} ${onlyReads ? '' : body}`;
  // A name with a space in it is one word only between its quotes.
  const quoted = Array.from(rest.matchAll(/"([^"\n]+)"|'([^'\n]+)'/g), ([, double, single]) => double ?? single ?? '');
  return acting ? [{ kind: 'touch', words: [...wordsIn(rest), ...quoted], script }] : [];
}

function copiesOf(operands: string, resolve: (file: string) => string): Effect[] {
  const files = Array.from(
    operands.matchAll(/"(.*?)"|'(.*?)'|\S+/g),
    ([bare, double, single]) => double ?? single ?? bare,
  );
  const target = files.pop() ?? '';
  const isFolder = files.length > 1 || /(^|\/)(\.|outputs|)$/.test(target);
  return files.map((file) => ({
    kind: 'copy',
    from: resolve(file),
    to: resolve(isFolder ? `${target}/${path.posix.basename(file)}` : target),
  }));
}

export function effectsOf(command: string): Effect[] {
  const effects: Effect[] = [];
  const lines = command.split('\n');
  let folder = '';
  const resolve = (file = '') => (file.startsWith('/') ? path.posix.normalize(file) : path.posix.join(folder, file));
  for (let at = 0; at < lines.length; at++) {
    for (const step of (lines[at] ?? '').split(/&&|;/).map((text) => text.trim())) {
      const [opening, dash, quote, delimiter] = HERE_DOCUMENT.exec(step) ?? [];
      const body: string[] = [];
      while (opening && ++at < lines.length) {
        const line = dash ? (lines[at] ?? '').replace(/^\t+/, '') : lines[at];
        if (line === delimiter) break;
        body.push(`${line}\n`);
      }
      const text = body.join('');
      const write = opening ? WRITE.exec(step.replace(opening, '').trim()) : null;
      const change = CHANGE_FOLDER.exec(step);
      const copy = COPY.exec(step)?.[1];
      if (copy) for (const effect of copiesOf(copy, resolve)) effects.push(effect);
      else if (change) folder = resolve(change[1] ?? change[2] ?? change[3]);
      else if (write) {
        const file = resolve(write[3] ?? write[4] ?? write[5]);
        effects.push({ kind: 'write', path: file, text, appends: write[1] === '>>' || Boolean(write[2]) });
        // With no quotes around the delimiter, the shell fills in variables.
        if (!quote && /[$`\\]/.test(text)) effects.push({ kind: 'touch', words: [file] });
      } else effects.push(...touchOf(step, text));
    }
  }
  return effects;
}
