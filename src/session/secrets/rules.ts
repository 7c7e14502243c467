import type { Span } from '../text/spans.ts';
import { withoutCodes } from './escapes.ts';
import { isScrambled, looksGenerated, looksRandom, mayBePassword, STAND_IN } from './looks.ts';
import { ASSIGNED, ASSIGNMENT, assignedLength, CONNECTION, connectionLength } from './named.ts';
import { ISSUERS, tokenLength } from './preset.ts';
import { keyLinesIn } from './private-keys.ts';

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

/** The end of a word, unless that is a terminal code or an escape in a URL or a string. */
const WORD_END = /[A-Za-z\d]$(?<!\[[\d;?]{0,20}[mKHJG]|%[\dA-Fa-f]{2}|\\[nrt])/;
/** Starts that words and ids have in their middle too, as `task-` has `sk-`. */
const COMMON_START = /^(?:.{1,3}|dapi|vc._)$/;
/** A slug, such as that of a title with a masked key. */
const SLUG = /^[a-z\d]{1,12}(?:[_-][a-z\d]{1,12})+[_-]?$/;
const OWN_MASK = /^(?:\w{3,10}-)?(?:masked|secret-erased)\b/;
const NO_PASSWORD = String.raw`\x00-\x20"<>\\\x60`;

/** That of the shortest URL with a password. */
const SHORTEST_MATCH = 9;
const MARKS_AT_ONCE = 4;
const LONGEST_REREAD = 300;
/** Left of a token, this much base64 shows that it is a chance stretch of an image. */
const BASE64_RUN = /^[A-Za-z\d+/]{60}$/;

const ifRandom = (secret: string) => (looksRandom(secret) ? secret.replace(/\.+$/, '').length : 0);
const ifPassword = (secret: string) => (mayBePassword(secret) ? secret.length : 0);
const unlessSlug = (secret: string) => (SLUG.test(secret) ? 0 : secret.length);

/** Whether a token is one where it stands. Glued to a word, it needs a start of its own and a random rest. */
function standsOut(text: string, start: number, from: number, end: number): boolean {
  const [before, secret] = [text.slice(Math.max(0, start - 60), start), text.slice(from, end)];
  if (BASE64_RUN.test(before) || OWN_MASK.test(secret)) return false;
  if (!WORD_END.test(before)) return true;
  const opening = text.slice(start, from);
  const isInCode = opening.length < 6 && (/^[\w-]{60}$/.test(before) || /^[A-Z\d]+$/.test(before.slice(-1) + opening));
  return !COMMON_START.test(opening) && !isInCode && (looksGenerated(secret) || isScrambled(secret));
}

const token = (kind: string, start: string, rest: string, measure?: Rule['measure']): Rule => ({
  kind,
  form: 'token',
  start,
  mark: `(?:${start})${rest.replace(/\{(\d+),\d+\}.*/, '{$1}')}`,
  pattern: `(${start})(${rest})`,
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
  token('Anthropic key', 'sk-ant-(?:[a-z]{3,8}\\d\\d-)?', '[\\w-]{20,400}', unlessSlug),
  token('OpenAI key', 'sk-(?:proj|svcacct|admin)-', '[\\w-]{20,400}', unlessSlug),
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
    pattern: `(eyJ(?<!eyJ[\\w-]{0,40}eyJ)[\\w-]{8,2000}\\.eyJ[\\w-]{4,16000}\\.)([\\w-]{16,2000})`,
  },
  value('Slack webhook', 'hooks\\.slack', 'hooks\\.slack\\.com/services/T\\w{1,40}/B\\w{1,40}/([A-Za-z\\d]{16,80})'),
  value(
    'AWS secret key',
    '(?:ecret|ECRET)[ _-]?(?:[aA]ccess|ACCESS|[kK]ey|KEY)',
    `(?:[sS]ecret|SECRET)[ _-]?(?:(?:[aA]ccess|ACCESS)[ _-]?)?(?:[kK]ey|KEY)(?:${ASSIGNED}["']?| is | \\[None\\]: | )([A-Za-z\\d/+]{40})(?![\\w/+=])`,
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
    `[Aa]uthorization${ASSIGNED}["']?Basic ([A-Za-z\\d+/]{12,1000}={0,2})`,
  ),
  value(
    'password in a URL',
    '://[^\\s:/"]{0,100}:[^\\s"]{3,200}?@',
    // People leave an @ or a / in a password unescaped. Digits and a slash are a port and a path.
    `://([^\\s:/"<>\\\\]{0,100}):(?!\\d{1,5}[/?#,'])([^${NO_PASSWORD}/]{3,200}|[^${NO_PASSWORD}@:]{3,200})@(?=[\\w[$%{<-])`,
    (secret, [, user]) => (secret === user ? 0 : ifPassword(secret)),
  ),
  // Sentry's addresses have a public key in that place.
  value(
    'token in a URL',
    '://[\\w-]{20,255}[:@]',
    'https?://([\\w-]{20,255})(?::(?:x-oauth-basic)?)?@(?![\\w.-]{0,80}sentry)(?=\\w)',
    (secret) => (looksGenerated(secret) ? secret.length : 0),
  ),
  value('password in a connection string', CONNECTION.mark, CONNECTION.pattern, connectionLength),
  value('assigned secret', ASSIGNMENT.mark, ASSIGNMENT.pattern, assignedLength),
];

const isEncoded = (text: string) => text.includes('\0') || /\\(?:\/|u00[2-7])/.test(text);
const hasCodes = (text: string) => text.includes('\x1b') || /\\u001[bB]/.test(text);

/** Whether something can hide a secret from a search: an escape of plain ASCII, UTF-16, or a terminal code. */
export const mayHide = (text: string) => isEncoded(text) || hasCodes(text);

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
  const plain = hasCodes(text) ? withoutCodes(text) : text;
  return gates.some((gate) => gate.test(plain)) || isEncoded(text);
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
      const [start, end] = [form === 'token' ? match.index : from, from + length];
      const isSecret =
        length > 0 &&
        (kind.startsWith('password') || !STAND_IN.test(text.slice(from, end))) &&
        (form !== 'token' || standsOut(text, start, from, end));
      // A match may run on into the next secret. After a miss, only its end is read again, which bounds the time.
      if (isSecret) search.lastIndex = end;
      else search.lastIndex = Math.max(from, search.lastIndex - LONGEST_REREAD);
      if (!isSecret) continue;
      found.push({ kind, form, value: text.slice(start, end), open: from - start, start, end });
    }
  }
  return found;
}
