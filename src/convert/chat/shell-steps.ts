/** One command of a shell script, or one pipeline. */
export interface Step {
  /** Without the keyword or bracket before it, and without the opening of its here-document. */
  text: string;
  /** The commands of its pipeline. */
  parts: string[];
  document?: { text: string; isLiteral: boolean };
  /** It may not have run, or more than once. */
  isConditional: boolean;
  /** It opens a subshell, or closes one. */
  enters: boolean;
  leaves: boolean;
}

const TOKEN =
  /'[^']*'|"[^"\\]*(?:\\.[^"\\]*)*"|\\.|(?<=^|\s)#[^\n]*|<<<|<<(-?)[ \t]*(['"\\]?)([\w.-]+)['"]?|&&|\|\||[<>]&|&>|>\||[^'"\\#<>&|;\n]+|./gs;
const SEPARATORS = new Set(['&&', '||', ';', '&', '\n']);
const OPENS_BLOCK = /^(if|while|until|for|case|select|function)\s|^[\w-]+\s*\(\)|^\{(\s|$)/;
const CLOSES_BLOCK = /^(fi|done|esac|\})(?![\w-])/;
const KEYWORDS = /^(?:(?:if|then|elif|else|while|until|do|fi|done|esac|time|!|\{|\})(?:\s+|$))*/;
/** A command that is run for its status, so that what follows `&&` depends on it. */
const IS_TEST = /^(!|\[\[?|test|false|grep|rg|which|command|type|diff|cmp|ls)(\s|$)/;

function readDocument(script: string, from: number, delimiter: string, stripsTabs: boolean) {
  let [text, at] = ['', from];
  while (at < script.length) {
    const end = script.indexOf('\n', at) + 1 || script.length + 1;
    const line = stripsTabs ? script.slice(at, end - 1).replace(/^\t+/, '') : script.slice(at, end - 1);
    at = end;
    if (line === delimiter) break;
    text += `${line}\n`;
  }
  return { text, end: Math.min(at, script.length) };
}

/** Cuts a script into its steps. What it cuts wrongly comes out as a command that nobody knows. */
export function stepsOf(command: string): Step[] {
  const [script, steps]: [string, Step[]] = [`${command}\n`, []];
  let awaited: { document: NonNullable<Step['document']>; delimiter: string; stripsTabs: boolean }[] = [];
  let [parts, part, depth, depends]: [string[], string, number, boolean] = [[], '', 0, false];
  let document: Step['document'];

  function close(separator: string) {
    const whole = [...parts, part].map((each) => each.trim());
    const [first = ''] = whole;
    const [enters, leaves] = [first.startsWith('('), /^\(?[^(]*\)$/.test(whole.at(-1) ?? '')];
    const opening = enters ? first.slice(1).trim() : first;
    const inner = opening.replace(/^(then|else|do)\s+/, '');
    if (OPENS_BLOCK.test(inner)) depth++;
    else if (CLOSES_BLOCK.test(inner)) depth = Math.max(0, depth - 1);
    whole[0] = opening.replace(KEYWORDS, '');
    if (leaves) whole.push((whole.pop() ?? '').slice(0, -1).trim());
    if (first || document) {
      const isConditional = depends || depth > 0;
      steps.push({
        text: whole.join(' | '),
        parts: whole,
        ...(document && { document }),
        isConditional,
        enters,
        leaves,
      });
      depends = separator === '||' || (separator === '&&' && (depends || IS_TEST.test(opening)));
      // What follows an early exit may never have run.
      if (/^(exit|return)( 0)?$/.test(whole[0])) depth = Number.POSITIVE_INFINITY;
    }
    [parts, part, document] = [[], '', undefined];
  }

  TOKEN.lastIndex = 0;
  for (let match = TOKEN.exec(script); match; match = TOKEN.exec(script)) {
    const [token, dash, quote, delimiter] = match;
    if (delimiter) {
      document = { text: '', isLiteral: Boolean(quote) };
      awaited.push({ document, delimiter, stripsTabs: Boolean(dash) });
    } else if (token === '|') {
      parts.push(part);
      part = '';
    } else if (SEPARATORS.has(token)) close(token);
    else if (token !== '\\\n' && !(token.length > 1 && token.startsWith('#'))) part += token;
    if (token !== '\n') continue;
    for (const each of awaited) {
      const { text, end } = readDocument(script, TOKEN.lastIndex, each.delimiter, each.stripsTabs);
      [each.document.text, TOKEN.lastIndex] = [text, end];
    }
    awaited = [];
  }
  close('');
  return steps;
}
