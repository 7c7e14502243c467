/** The reason that was given with a refusal, and a prompt that older clients put at the end of a result. */
const REASON = /\bthe user (?:said|provided[^:\n]*):([\s\S]*)/i;
const INTERJECTION = /^<system-reminder>\s*The user sent (?:[^:\n]*:)?([\s\S]*)<\/system-reminder>\s*$/;
const ANSWERS = /^(?:User has answered|Your questions have)[^:\n]*: "/;
/** What the client tells the model after the user's words. */
const AFTERWORD = /(?:\. You can now continue|\n\n(?:Please address|IMPORTANT: After|Note: The user's))[^\n]*$/;

const OPENING = /"(?:The user |User has answered|Your questions have)/;
const OPENING_BYTES = 240;

/** A quick no for the raw line of a result. A refusal or an answer shows at its start, and `<` is quick to look for. */
export function mayQuoteUser(line: string): boolean {
  const start = line.indexOf('"content":');
  return (
    OPENING.test(line.slice(start, start + OPENING_BYTES)) ||
    (line.includes('<syste') && line.includes('The user sent '))
  );
}

/** The passage of a tool's result in which the user refused or broke in, and their words in it. */
export function userPassageIn(text: string, isError: boolean): RegExpExecArray | null {
  if (isError && text.startsWith('The user ')) return REASON.exec(text);
  return text.trimEnd().endsWith('</system-reminder>')
    ? INTERJECTION.exec(text.slice(text.lastIndexOf('<system-reminder>')))
    : null;
}

/** The answers in `"question"="answer", "question"="answer"`. */
const answersIn = (pairs: string) =>
  pairs
    .split('"="')
    .slice(1)
    .map((rest, at, all) => (at < all.length - 1 ? rest.replace(/(?:"|(" user notes:.*)), ".*$/s, '$1') : rest))
    .map((answer) => answer.replace(/" user notes:|"\.?$/, '\n').trim())
    .join('\n');

/** What the user typed or chose in a tool's result, without the client's words around it. */
export function typedIn(text: string, isError: boolean): string {
  const isAnswer = ANSWERS.test(text);
  const passage = isAnswer ? text : (userPassageIn(text, isError)?.[1] ?? '');
  const words = (passage.split('\n<system-reminder>')[0] ?? '').trim().replace(AFTERWORD, '');
  return isAnswer ? answersIn(words) : words;
}
