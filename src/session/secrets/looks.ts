// How a secret looks, as against the names, paths and stand-ins that code has in its place.

export const STAND_IN = /^[xX0*._-]*$|[xX]{8}|EXAMPLE|^[a-z]+(?:[_.-][a-z]+)+$|^[A-Z]+(?:[_.-][A-Z]+)+$/;
const VARIABLE =
  /^[$%]\{?[A-Za-z_]+\}?%?$|^\$[A-Z_]+\d*$|\$[({]|\{[\w.]*\}|\{\{|^\[|^%[s(]|^[*.x•]+$|^\xe2\x80[\xa2\xa6]|^…/;
const STOCK_PASSWORD =
  /^(?:(?:my|your|the|db|user|some|new)[_-]?)?(?:pass(?:w(?:or)?d)?|pwd?|secret|token|(?:api|access)[_-]?(?:key|token))(?:[_-]?here)?$|^(?:user(?:name)?|admin|root|test|example|changeme|redacted|null|none|true|false|postgres|x-oauth-basic)$/i;
const UUID = /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i;
const CAMEL_WORD = /(?:^|(?<=\/))[a-z]{2,}(?=[A-Z/])|[A-Z][a-z]{2,}|(?:PKCS|RSA|PEM|JWT|API|URL|SHA|AES|HTTP)/g;
const SPEAKABLE =
  /^[A-Z]+$|^(?=.*[aeiouyAEIOU])(?!.*(?:[^aeiouyAEIOU]{5}|[jqJQ][^aeiou]|[jq]$))(?![^aeiouyAEIOU]{4}).{2,15}$/;

const isMixed = (run: string) => /\d/.test(run) && /[A-Za-z]/.test(run) && new Set(run).size >= 8;
const isJumbled = (run: string) => (run.match(/[a-z][A-Z]/g)?.length ?? 0) > run.length / 6;
const randomRuns = (text: string) =>
  (text.match(/[A-Za-z\d]{12,}/g) ?? []).filter((run) => isMixed(run) || isJumbled(run));

/** Mostly words, as in `parsePkcs8Key`. */
export function readsAsName(run: string): boolean {
  const words = (run.match(CAMEL_WORD) ?? []).filter((word) => SPEAKABLE.test(word));
  const letters = run.replace(/[\d/]/g, '');
  const vowels = letters.match(/[aeiouy]/gi)?.length ?? 0;
  return words.length > 1 && words.join('').length >= 0.75 * letters.length && vowels >= letters.length / 4;
}

/** Unlike a plain name, a version or a sentence. */
export const looksRandom = (text: string) => UUID.test(text) || randomRuns(text).length > 0;

/** Capitals stand together again and again, as they do in few names. */
export const isScrambled = (text: string) => (text.match(/[a-z][A-Z]{2}/g)?.length ?? 0) > 1 && !readsAsName(text);

/** Unlike an identifier too, for a place where code could have one. */
export const looksGenerated = (text: string) => UUID.test(text) || !randomRuns(text).every(readsAsName);

export const mayBePassword = (text: string) => !VARIABLE.test(text) && !STOCK_PASSWORD.test(text);
