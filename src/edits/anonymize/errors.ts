import { topicsOf } from '../../checks/topics.ts';
import { type ApiError, readError } from '../../session/api-error/api-error.ts';
import { complaintOf, namesMedia } from '../../session/api-error/media.ts';
import { statedLimits } from '../../session/api-error/stated-limits.ts';
import type { Subject } from '../../session/api-error/subject.ts';
import { LONGEST_ERROR } from '../../session/api-error/wording.ts';
import { ERROR_WORDS, FORMAT_NAMES } from './error-words.ts';

type Replace = (words: string) => string;

/** An address, or the refused input, which gateways echo back. Either can be made of common words. */
const PRIVATE = String.raw`(?<private>\w+:\/\/[^\s"'\\]+|(?<=[{,] ?\\*["']input\\*["'] ?:|\binput_value=).+?(?=\\*["']loc\\*["'] ?:|input_type=|$))`;
const WORD = String.raw`(?:\w|[^\0-\x7f·])+`;
const PIECE = new RegExp(String.raw`${PRIVATE}|\d{1,3}(?:,\d{3})+\b|${WORD}(?:[-.@/'+~]${WORD})*`, 'gs');
const POSITION = /^(?:body[./])?(?:messages|contents?|tools|system|input)[./]/;
/** What shows a number to be a place in the request or a size, and not an account. */
const BEFORE_PLACE = /(?:(?:messages|contents?|parts|tools|system)\[|\b(?:line|column|char|index) )$/;
const BEFORE_FIGURE = /(?:(?:maximum of|most|max) |[>+] ?)$/;
const BEFORE_ACCOUNT = /(?:\b|_)(?:id|user|account|org\w*|project|team|key|number|balance)\W{1,4}$/i;
/** In any other error, a size is a quota or a price of the user's. */
const ABOUT_SIZES = new Set<Subject | undefined>(['context', 'media', 'request-size', 'setting', 'breakpoints']);
const AFTER_FIGURE = /^ ?(?:[>+]|(?:PDF )?(?:tokens?|bytes|[kmg]i?b|px|pixels|pages?|images?|maximum)\b)/i;
const FIGURE = /^(?:[\d,]{1,9}(?:\.\d{1,2})?(?:[kmg]i?b?|px)?|\d{1,5}x\d{1,5}(?:px)?)$/i;

const isCommon = (word: string) =>
  FORMAT_NAMES.has(word) || word.split(/[-_./']/).every((part) => ERROR_WORDS.has(part.toLowerCase()));

/** Judges each number by its place, in order: the same digits may be a limit here and an account there. */
function figuresOf(text: string, { status, subject, limits }: ApiError) {
  const meaning = JSON.stringify(statedLimits(text));
  let [hasStatus, needed] = [false, text];
  return (word: string, at: number): boolean => {
    if (!FIGURE.test(word)) return false;
    const [before, end] = [text.slice(Math.max(0, at - 20), at), at + word.length];
    if (!hasStatus && word === String(status)) {
      hasStatus = true;
      return true;
    }
    if (BEFORE_PLACE.test(before)) return true;
    if (!ABOUT_SIZES.has(subject)) return false;
    const isSize = /[a-z]/i.test(word) || BEFORE_FIGURE.test(before) || AFTER_FIGURE.test(text.slice(end, end + 12));
    if (isSize && !BEFORE_ACCOUNT.test(before)) return true;
    if (!Object.values(limits).includes(Number(word.replaceAll(',', '')))) return false;
    const without = needed.slice(0, at) + 'x'.repeat(word.length) + needed.slice(end);
    if (JSON.stringify(statedLimits(without)) !== meaning) return true;
    needed = without;
    return false;
  };
}

/** Keeps the words that errors are made of, and replaces each run of others as one. */
function withCommonWords(text: string, error: ApiError, replace: Replace): string {
  const isFigure = figuresOf(text, error);
  let [result, from] = ['', 0];
  let run: number | undefined;
  const closeRun = () => {
    if (run !== undefined) result += replace(text.slice(run, from));
    run = undefined;
  };
  for (const { 0: word, index, groups } of text.matchAll(PIECE)) {
    const between = text.slice(from, index);
    const isPosition = POSITION.test(word) || (between === '].' && !groups?.private);
    const stays = !groups?.private && (isPosition || isCommon(word) || isFigure(word, index));
    // A word in quotes may name a key or an id, and has to be replaced as that is.
    if (stays || /["'`]/.test(between)) closeRun();
    if (run === undefined) result += between;
    if (!stays) run ??= index;
    else if (!isPosition) result += word;
    else result += word.replace(/[^./]+/g, (step) => (isCommon(step) || /^\d{1,5}$/.test(step) ? step : replace(step)));
    from = index + word.length;
  }
  closeRun();
  return result + text.slice(from);
}

const SENTENCES: Record<Subject, string> = {
  policy: 'refused by the content policy',
  'previous-id': 'previous_message_id is not valid',
  surrogate: 'no low surrogate in string',
  'cut-request': 'not valid JSON: unexpected end of data',
  'system-message': "role 'system' must precede an assistant message",
  empty: 'text content blocks must be non-empty',
  'trailing-thinking': 'the final block in an assistant message cannot be thinking',
  breakpoints: 'a maximum of 4 blocks with cache_control may be provided',
  'server-secret': 'invalid encrypted_index',
  context: 'context window exceeded',
  gateway: 'invalid input_schema',
  'thinking-first': 'a final assistant message must start with a thinking block',
  'thinking-wanted': 'thinking must be passed back',
  setting: 'invalid max_tokens',
  thinking: 'invalid signature in thinking block',
  media: 'refused',
  'result-key': 'tool_result: Extra inputs are not permitted',
  key: 'Extra inputs are not permitted',
  'tool-reference': 'tool_reference not found',
  'tool-result': 'content cannot be empty if is_error is true',
  'tool-pair': 'tool use concurrency issues',
  'block-type': 'unknown variant',
  'server-tool': 'invalid server tool',
  'tool-call': 'tool_use ids must be unique',
  'request-size': 'request too large',
  service: 'service unavailable',
  unstated: 'invalid_request',
};
const COMPLAINTS = {
  count: 'too many',
  size: 'too large',
  provable: 'does not match the provided type',
  unreadable: 'could not process',
  unsupported: 'not supported',
  unclear: 'refused',
};

/** Says in stock words what an error in another language, or in rare words, was understood to say. */
function paraphrases(error: ApiError, replace: Replace): string[] {
  const { status, subject, limits, names, text } = error;
  const media = (['image', 'document'] as const).filter((type) => namesMedia(error, type)).join(' or ');
  const sentence = subject === 'media' ? `${media}: ${COMPLAINTS[complaintOf(error)]}` : subject && SENTENCES[subject];
  const stated = [
    limits.tokens && subject === 'context' && `${limits.tokens} tokens maximum`,
    limits.replyTokens && `${limits.replyTokens} in the completion`,
    limits.bytes && `limit ${limits.bytes} bytes`,
    limits.pixels && `limit ${limits.pixels} pixels`,
    limits.images !== undefined && `limit ${limits.images} images`,
    limits.pages && `limit ${limits.pages} pages`,
  ];
  const position = /\bmessages(?:[.[]\d{1,5}\]?(?:\.content\b)?){1,2}/.exec(text)?.[0];
  const opening = `API Error: ${status ? `${status} ` : ''}${position ? `${position}: ` : ''}`;
  const plain = opening + [sentence, ...stated].filter(Boolean).join('; ');
  const named = [...names].flatMap((name) => (FORMAT_NAMES.has(name) ? name : isCommon(name) ? [] : replace(name)));
  return [...(named.length ? [`${plain} ('${named.join("', '")}')`] : []), plain];
}

/** What checks take from an error, but for the names in it. The first matters most. */
function meaningOf(error: ApiError): string[] {
  const { subject, status, limits } = error;
  const details =
    subject === 'media' ? [complaintOf(error), { ...limits, tokens: 0 }] : subject === 'context' && limits;
  return [[subject, status], details, topicsOf(error).map(({ id }) => id)].map((part) => JSON.stringify(part));
}

/** A recorded API error with the same meaning, and none of the accounts, keys and addresses that gateways put in. */
export function maskedError(text: string, replace: Replace): string {
  const error = readError(text);
  const worded = withCommonWords(text.slice(0, LONGEST_ERROR), error, replace) + replace(text.slice(LONGEST_ERROR));
  const meaning = meaningOf(error);
  const likeness = (other: string) =>
    [...meaningOf(readError(other)), undefined].findIndex((part, at) => !part || part !== meaning[at]);
  return paraphrases(error, replace).reduce((best, other) => (likeness(other) > likeness(best) ? other : best), worded);
}
