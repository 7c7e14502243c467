// Values that only the name in front of them shows to be secrets. Code has the same names, with other things behind.

import { isScrambled, looksGenerated, looksRandom, mayBePassword } from './looks.ts';

const anyCase = (words: string) =>
  `(?:${words
    .split(' ')
    .flatMap((word) => [`[${word.charAt(0)}${word.charAt(0).toUpperCase()}]${word.slice(1)}`, word.toUpperCase()])
    .join('|')})`;

const NAME = [
  `${anyCase('api secret access private account auth signing encryption master subscription')}[_-]?${anyCase('key')}`,
  `${anyCase('api access refresh auth bot')}[_-]?${anyCase('token')}|_TOKEN`,
  anyCase('secret password passwd'),
].join('|');
const STAGE = `(?:_(?:${anyCase('base prod production dev staging test live old new')}|[vV]?\\d))?`;
const BLANKS = '[ \\t]{0,20}';
/** As in `KEY: string = ` and `key string = `. */
const TYPE = String.raw`(?::${BLANKS}[A-Za-z&][\w&'[\]<>|?. ]{0,30}?| string)(?=${BLANKS}= ?["'\x60])`;
export const ASSIGNED = String.raw`["'\x60]?\]?\*{0,2}(?:${TYPE})?${BLANKS}(?:=>|:=|[=:])${BLANKS}`;
const quoted = (mark: string) => String.raw`${mark}((?:(?!${mark})[!-[\]-~]|\\(?![nrt"'\x60])){16,4000})(?=${mark})`;
const BARE = String.raw`["'\x60]?((?!=)[!#-&(-;=?-[\]-_a-~]{16,4000})`;

export const ASSIGNMENT = {
  mark: String.raw`(?:KEY|Key|key(?<=[a-z_-]key)|OKEN|oken(?<=[a-z_-][tT]oken)|CRET|cret|SSWO?R?D|sswo?r?d)${STAGE}(?: string)?[\\"'\x60\]*\st]{0,24}[=:>]`,
  pattern: `(?:${NAME})${STAGE}(?:${ASSIGNED}(?:${['"', "'", '\\x60'].map(quoted).join('|')}|${BARE})|>([!-;=?-~]{16,4000})(?=</))`,
};

const SHORTEST_VALUE = 16;
/** A template, an address, a file, a password's hash, a pattern, or a contract on a blockchain. */
const OTHER_VALUE =
  /\$\{|\{\{|\{[\w.]*\}|^\$\(|^\$\w+$|%\(\w+\)s|^<.*>$|:\/\/|^arn:|^[~.]{1,2}\/|^[A-Z]:\\|^[\w./-]*\/[\w.-]+\.[a-z]{2,4}$|^(?:\/[\w.-]+)?\/[a-z.]{3,}\/|^\$\w{1,8}\$|a-z|A-Z|0-9\]|^0x[\da-fA-F]{40}$|^[-+].*\+$/;
/** Where the next pair of a query, a cookie or a connection string starts. */
const NEXT_PAIR = /[&;,][\w.-]{1,40}[=:]|&amp;|(?:&&|\|\|)[a-z./]*$/;
const CALL = /^[!$\w.?]+[([]/;
const upTo = (text: string, stop: RegExp) => text.slice(0, stop.exec(text)?.index);

function isSecretValue(value: string, mayBeWords: boolean): boolean {
  if (value.length < SHORTEST_VALUE || OTHER_VALUE.test(value)) return false;
  // Dashes and dots part the words of a name, but among other symbols they are drawn like the rest.
  const symbols = value.match(/[!#$%^&*@?]/g)?.length ?? 0;
  const joined = symbols ? value.replace(symbols > 2 ? /[\W_]/g : /[^\w.-]/g, '') : value;
  if (!/\d/.test(value)) return /^[A-Za-z]{14,}$/.test(joined) && isScrambled(joined);
  return (mayBeWords ? looksRandom : looksGenerated)(joined);
}

/** How much of an assigned value is a secret. */
export function assignedLength(value: string, match: RegExpExecArray): number {
  const lead = match[0].slice(0, -value.length);
  const [, double, single, back, , tagged] = match;
  if (double ?? single ?? back ?? tagged) return isSecretValue(value, /pass|secret/i.test(lead)) ? value.length : 0;
  // In a shell or a .env file, a value is no expression, and runs to the next blank.
  const before = match.input.slice(Math.max(0, match.index - 60), match.index);
  const isVariable = /^[A-Z\d_]+=$/.test(lead) && !/[.\w$][.,;({][A-Z\d_]*$/.test(before);
  const whole = upTo(value, NEXT_PAIR).replace(/[.,;:)\]}*]+$/, '');
  if (isVariable && !(CALL.test(value) && /^[^)\]]*(?:[)\]][.,;)]*|,)$/.test(value)) && isSecretValue(whole, true))
    return whole.length;
  if (CALL.test(value)) return 0;
  const plain = upTo(whole, /[,;:()[\]{}|]/).replace(/[.*]+$/, '');
  const isMember =
    /^[!$\w]+(?:[?!]?\.[A-Za-z_$#][\w$]*)+!?$/.test(plain) && /^[!$_]*[A-Za-z_]{1,15}[?!]?\./.test(plain);
  return !isMember && isSecretValue(plain, false) ? plain.length : 0;
}

export const CONNECTION = {
  mark: '(?:assword|ASSWORD|[Pp]wd|PWD)=',
  pattern: String.raw`(?<![\w.$-])(?:[Pp]assword|PASSWORD|[Pp]wd|PWD)='?([^\0-\x20"';<>\\\x60]{4,200})`,
};

const REACH = 200;
const DATABASE = /jdbc:|postgres|mysql|\b(?:server|data source|uid|user id|dbname|database|driver|dsn)=/i;
const LOGIN = /\b(?:host|user(?: ?name)?|port)=/i;
/** A name for a password, a member of an object, a call, a path, or a string that is being joined. */
const EXPRESSION = [
  /^[a-z_$][A-Za-z_$.]*(?:[pP]ass(?:word|wd)?|[pP]wd|[sS]ecret)\d?[)},]*$|^pass(?:word|wd)\d[)},]*$/,
  /^(?:[A-Za-z_$]{1,2}|this|self)\??\.[A-Za-z_$]|^[a-z_$][A-Za-z_$]*(?:\??\.[A-Za-z_$]+)+(?:[)},|?[(]|$)/,
  /^[a-z_$][A-Za-z_$.]*[([]|^[\w$]+,[\w$.]+=|^[(!]\w*[(.,)=]|^(?:void|await|undefined)$/,
  /^(?:~?\/[\w.-]+\/|\/[a-z]+$|[A-Z]:\/)|^\+.*\+$/,
];

/** How much of what follows `password=` is the password of a query or a connection string. */
export function connectionLength(value: string, { 0: whole, index, input }: RegExpExecArray): number {
  const before = /[^\n"]*$/.exec(input.slice(Math.max(0, index - REACH), index))?.[0] ?? '';
  const after = upTo(input.slice(index + whole.length, index + whole.length + REACH), /[\n"]/);
  const isQuery = /[?&]$/.test(before) && !before.endsWith('&&');
  const isListed = /=[^;]+; ?$|=[^\s,;]+ $/.test(before) || /^'?(?:; ?[A-Za-z ]+| [a-z]+)=/.test(after);
  const password = isQuery ? upTo(value, /&/) : value;
  if (!(isQuery || isListed) || password.length < 4 || !mayBePassword(password)) return 0;
  if (EXPRESSION.some((pattern) => pattern.test(password))) return 0;
  // A plain word is as likely a variable, or a form's rule.
  const isWord = /^[A-Za-z_]+[)},.]*$/.test(password) && !looksGenerated(password);
  const around = `${before} ${after}`;
  return DATABASE.test(around) || (!isWord && (isQuery || LOGIN.test(around))) ? password.length : 0;
}
