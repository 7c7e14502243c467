import type { Span } from './escapes.ts';
import { ISSUERS, tokenLength } from './preset.ts';

/** A secret where it stands. Of a private key, each line is one. */
export interface Sighting extends Span {
  kind: string;
  value: string;
  /** How many of its first characters are no secret, as others of its kind have them too. */
  open: number;
  /** `token`: nothing else looks like it. `value`: only what stands around it shows that it is a secret. */
  form: 'token' | 'value' | 'key line';
  /** The lines of the private key that it is one of. */
  key?: string[];
}

interface Rule {
  kind: string;
  form: 'token' | 'value';
  /** How a token of this kind starts. */
  start?: string;
  /** Something cheap to look for, which stands in every match even where that is written as JSON. */
  mark: string;
  /** The secret is its last group. In a token, the group before is its open start. No repeat is unbounded. */
  pattern: string;
  /** How much of the match is a secret; 0 for none. */
  measure?(secret: string, match: RegExpExecArray): number;
}

/** Not in the middle of a word, unless that is a colour code or a URL's escape. */
const START = String.raw`(?<=^|[^A-Za-z\d]|\[[\d;]{0,12}m|%[\dA-F]{2})`;
const ASSIGNED = String.raw`["']?[ \t]{0,20}(?:=>|[=:])[ \t]{0,20}["']?`;
const NO_PASSWORD = String.raw`\x00-\x20"<>\\\x60`;

/** That of the shortest URL with a password. */
const SHORTEST_MATCH = 9;
const MARKS_AT_ONCE = 4;
const STAND_IN = /^[xX0*._-]*$|[xX]{8}|EXAMPLE|^[a-z]+(?:[_.-][a-z]+)+$|^[A-Z]+(?:[_.-][A-Z]+)+$/;
const VARIABLE =
  /^[$%]\{?[A-Za-z_]+\}?%?$|^\$[A-Z_]+\d*$|\$[({]|\{[\w.]*\}|\{\{|^\[|^%[s(]|^[*.x•]+$|^\xe2\x80[\xa2\xa6]|^…/;
const STOCK_PASSWORD =
  /^(?:(?:my|your|the|db|user|some|new)[_-]?)?(?:pass(?:w(?:or)?d)?|pwd?|secret|token|(?:api|access)[_-]?(?:key|token))(?:[_-]?here)?$|^(?:user(?:name)?|admin|root|test|example|changeme|redacted|null|none|true|false|postgres|x-oauth-basic)$/i;
/** Left of a token, this much base64 shows that it is a chance stretch of an image. */
const BASE64_RUN = /^[A-Za-z\d+/]{60}$/;

const isMixed = (run: string) => /\d/.test(run) && /[A-Za-z]/.test(run) && new Set(run).size >= 8;
const isJumbled = (run: string) => (run.match(/[a-z][A-Z]/g)?.length ?? 0) > run.length / 6;
/** Unlike a name, a version or a sentence. */
export const looksRandom = (text: string) =>
  /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i.test(text) ||
  (text.match(/[A-Za-z\d]{12,}/g) ?? []).some((run) => isMixed(run) || isJumbled(run));

const ifRandom = (secret: string) => (looksRandom(secret) ? secret.replace(/\.+$/, '').length : 0);
const ifPassword = (secret: string) => (VARIABLE.test(secret) || STOCK_PASSWORD.test(secret) ? 0 : secret.length);

const token = (kind: string, start: string, rest: string, measure?: Rule['measure']): Rule => ({
  kind,
  form: 'token',
  start,
  mark: `(?:${start})${rest.replace(/\{(\d+),\d+\}.*/, '{$1}')}`,
  pattern: `${START}(${start})(${rest})`,
  ...(measure && { measure }),
});

const value = (kind: string, mark: string, pattern: string, measure?: Rule['measure']): Rule => ({
  kind,
  form: 'value',
  mark,
  pattern,
  ...(measure && { measure }),
});

/**
 * The preset judges the tokens that it knows. It has no rule for Google, Stripe, JWTs or headers; it knows only one
 * length of one kind of Anthropic's and OpenAI's keys; and for AWS and URLs it does not say where the secret stands.
 */
const RULES: readonly Rule[] = [
  token('Anthropic key', 'sk-ant-(?:[a-z]{3,8}\\d\\d-)?', '[\\w-]{20,400}'),
  token('OpenAI key', 'sk-(?:proj|svcacct|admin)-', '[\\w-]{20,400}'),
  token('API key', 'sk-(?:or-v1-)?', '[A-Za-z\\d]{32,200}', ifRandom),
  token('AWS key id', 'A[KS]IA', '[A-Z\\d]{16,16}(?![A-Za-z\\d])'),
  token('Google key', 'AIza', '[\\w-]{35,35}(?![A-Za-z\\d])'),
  token('Google token', 'GOCSPX-|ya29\\.', '[\\w-]{24,2000}(?:\\.[\\w-]{20,2000})?'),
  token('Stripe key', '[sr]k_(?:live|test)_|whsec_', '[A-Za-z\\d]{20,250}'),
  token('PyPI token', 'pypi-', 'AgE[\\w-]{50,1000}'),
  ...Object.entries(ISSUERS).map(([rule, [name, start]]) =>
    token(`${name} token`, start, '[\\w.+/=-]{16,1400}', (_, [whole, open = '']) => {
      return Math.max(0, tokenLength(rule, whole) - open.length);
    }),
  ),
  {
    kind: 'JWT',
    form: 'token',
    mark: '\\.eyJ',
    pattern: `${START}(?<![_-])(eyJ[\\w-]{8,2000}\\.eyJ[\\w-]{4,16000}\\.)([\\w-]{16,2000})`,
  },
  value('Slack webhook', 'hooks\\.slack', 'hooks\\.slack\\.com/services/T\\w{1,40}/B\\w{1,40}/([A-Za-z\\d]{16,80})'),
  value(
    'AWS secret key',
    '(?:ecret|ECRET)[ _-]?(?:[aA]ccess|ACCESS|[kK]ey|KEY)',
    `(?:[sS]ecret|SECRET)[ _-]?(?:(?:[aA]ccess|ACCESS)[ _-]?)?(?:[kK]ey|KEY)(?:${ASSIGNED}| is | \\[None\\]: | )([A-Za-z\\d/+]{40})(?![\\w/+=])`,
  ),
  // As in the console's CSV, or a pasted pair.
  value(
    'AWS secret key',
    'A[KS]IA[A-Z\\d]{16}',
    'A[KS]IA[A-Z\\d]{16}[^\\0]{0,60}?(?<![\\w/+])([A-Za-z\\d/+]{40})(?![\\w/+=])',
    (secret) => (/[A-Z]/.test(secret) ? ifRandom(secret) : 0),
  ),
  value('bearer token', '[Bb]earer ', '[Bb]earer ([\\w.~+/-]{16,4000}={0,2})', ifRandom),
  value(
    'Basic credentials',
    'Basic [A-Za-z\\d+/]{12}',
    `[Aa]uthorization${ASSIGNED}Basic ([A-Za-z\\d+/]{12,1000}={0,2})`,
  ),
  value(
    'password in a URL',
    '://[^\\s:/"]{0,100}:[^\\s"]{3,200}?@',
    // People leave an @ or a / in a password unescaped. Digits and a slash are a port and a path.
    `://([^\\s:/"<>\\\\]{0,100}):(?!\\d{1,5}[/?#,'])([^${NO_PASSWORD}/]{3,200}|[^${NO_PASSWORD}@:]{3,200})@(?=[\\w[$%{<-])`,
    (secret, [, user]) => (secret === user ? 0 : ifPassword(secret)),
  ),
  value(
    'password in a connection string',
    '=(?<=[?&;] ?(?:[Pp]assword|PASSWORD|[Pp]wd|PWD)=)',
    `(?:[?&](?:[Pp]assword|pwd)=([^\\s"'&<>\\\\\\x60]{4,200})|=[^\\s;"]{1,100}; ?(?:[Pp]assword|PASSWORD|[Pp]wd|PWD)=([^\\s"';<>\\\\\\x60]{4,200}))`,
    ifPassword,
  ),
  value(
    'assigned secret',
    '(?:_KEY|OKEN|CRET|WORD|pi[_-]?[kK]ey|oken|cret)[\\\\"\'\\s]{0,24}[=:][\\\\"\'\\s>]{0,24}[\\w.~+/-]{16}',
    `(?:(?:API|SECRET|ACCESS|PRIVATE)_KEY|_TOKEN|SECRET|PASSWORD|[aA]pi[_-]?[kK]ey|_authToken|client_secret|(?:access|refresh)_token)${ASSIGNED}(\\w[\\w.~+/-]{15,4000}={0,2})(?![\\w(])`,
    (secret) => (/\d/.test(secret) ? ifRandom(secret) : 0),
  ),
];

const KEY_HEAD = /-----BEGIN [A-Z\d ]{0,20}PRIVATE KEY(?: BLOCK)?-----/g;
/** The longest that a private key gets, with line numbers and escapes. */
export const LONGEST_SECRET = 32_768;
/** Line numbers, diff marks, quotes and indents stand between a key's lines; so do the headers of an encrypted one. */
const LONGEST_GAP = 200;
const KEY_LINE = /(?<![A-Za-z\d+/\\])[A-Za-z\d+/]{16,}={0,2}/g;
const LAST_KEY_LINE = /(?<![A-Za-z\d+/\\])(?=[\d+/]*[A-Za-z])[A-Za-z\d+/]{2,15}={0,2}(?=[^A-Za-z]{0,40}$)/;
/** A key's first line starts with its format and its algorithm. */
const KEY_PREAMBLE = 44;

function* keyLinesIn(text: string): Generator<Sighting> {
  for (const head of text.matchAll(KEY_HEAD)) {
    const from = head.index + head[0].length;
    const stop = text.indexOf('-----', from);
    const body = text.slice(from, Math.min(stop < 0 ? text.length : stop + 1, from + LONGEST_SECRET));
    const lines: Span[] = [];
    for (const { 0: line, index } of body.matchAll(KEY_LINE)) {
      const gap = body.slice(lines.at(-1)?.end ?? 0, index);
      // Words after a key that was cut short are the conversation's again.
      if (gap.length > LONGEST_GAP || (lines.length && /[A-Za-z]{3} [A-Za-z]/.test(gap))) break;
      if (!STAND_IN.test(line) && (lines.length || (line.length >= 32 && /^\+?M|\d/.test(line))))
        lines.push({ start: index, end: index + line.length });
    }
    const end = lines.at(-1)?.end;
    if (!end) continue;
    const isClosed = stop >= 0 && stop - from - end < LONGEST_GAP && /^-{5,6}END/.test(text.slice(stop, stop + 9));
    const last = isClosed && LAST_KEY_LINE.exec(body.slice(end));
    if (last) lines.push({ start: end + last.index, end: end + last.index + last[0].length });
    const key = lines.map((line) => body.slice(line.start, line.end));
    for (const [at, line] of lines.entries()) {
      const value = key[at] as string;
      const open = at ? 0 : Math.min(KEY_PREAMBLE, value.length);
      yield { kind: 'private key', form: 'key line', value, open, key, start: from + line.start, end: from + line.end };
    }
  }
}

/** Whether something can hide a secret from a search: an escape of plain ASCII, or UTF-16. */
export const mayHide = (text: string) => text.includes('\0') || /\\(?:\/|u00[2-7])/.test(text);

/**
 * A few short patterns are scanned twice as fast as one of all the marks. Most tokens have a separator after
 * their start, and that is looked for first.
 */
function gatesOf(rules: readonly Rule[]): RegExp[] {
  const isSeparated = ({ start }: Rule) => start && !/\w$/.test(start.replace(/_$/, '-'));
  const starts = rules.filter(isSeparated).map(({ start }) => start);
  const marks = [...new Set(rules.flatMap((rule) => (isSeparated(rule) ? [] : rule.mark))), 'PRIVATE KEY'];
  const groups = marks.flatMap((_, at) => (at % MARKS_AT_ONCE ? [] : marks.slice(at, at + MARKS_AT_ONCE).join('|')));
  return [`[-_.](?<=${starts.join('|')})[\\w.+/=-]{16}`, ...groups].map((source) => new RegExp(source));
}

let gates: RegExp[] | undefined;

/** False for nearly all text that holds no secret, and never for text that does, under whatever escapes. */
export function mayHoldSecret(text: string): boolean {
  if (text.length < SHORTEST_MATCH) return false;
  gates ??= gatesOf(RULES);
  return gates.some((gate) => gate.test(text)) || mayHide(text);
}

let compiled: { rule: Rule; mark: RegExp; pattern?: RegExp }[] | undefined;

/** The secrets in a text that has no escapes. They may overlap, and the rule that says most comes first. */
export function secretsIn(text: string): Sighting[] {
  if (!mayHoldSecret(text)) return [];
  compiled ??= RULES.map((rule) => ({ rule, mark: new RegExp(rule.mark) }));
  const found = [...keyLinesIn(text)];
  for (const entry of compiled.filter(({ mark }) => mark.test(text))) {
    const { kind, form, measure, pattern } = entry.rule;
    entry.pattern ??= new RegExp(pattern, 'dg');
    const search = entry.pattern;
    for (let match = search.exec(text); match; match = search.exec(text)) {
      const [from = 0, to = 0] = match.indices?.findLast(Boolean) ?? [];
      const length = measure ? measure(text.slice(from, to), match) : to - from;
      // What the preset was shown may run on into the next token.
      if (form === 'token' && length) search.lastIndex = from + length;
      if (!length || (!kind.startsWith('password') && STAND_IN.test(text.slice(from, from + length)))) continue;
      const [start, end] = [form === 'token' ? match.index : from, from + length];
      if (form === 'token' && BASE64_RUN.test(text.slice(Math.max(0, start - 60), start))) continue;
      found.push({ kind, form, value: text.slice(start, end), open: from - start, start, end });
    }
  }
  return found;
}
