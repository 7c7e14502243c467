/** An error is read no further, so that no pattern meets a long text. */
export const LONGEST_ERROR = 4000;

/** Each gateway that passes an error on escapes it once more, and a terminal breaks its lines. */
const unescaped = (text: string) =>
  text
    .slice(0, LONGEST_ERROR)
    .replace(/\\{1,16}u([0-9a-f]{4})/gi, (_, code) => String.fromCharCode(Number.parseInt(code, 16)))
    .replace(/\\{1,16}[nrt]/g, ' ')
    .replaceAll('\\', '')
    .replace(/&(quot|apos|#39|#x27|#34);|[‘’“”「」]/g, "'")
    .replaceAll('&gt;', '>')
    .replace(/\s+/g, ' ');

/** Parts that can mention anything without it being the subject. */
const ASIDES = [
  // The refused input, echoed back.
  /[{,] ?["']input["'] ?:.*?(?=["']loc["'] ?:|$)|\binput_value=.*?(?=input_type=|$)/g,
  // What would have been valid.
  /(?<=expected tags|expected one of|(supported|valid|allowed) (values|types) are)\b.*/gi,
  /https?:\/\/\S+/g,
  // The keys of the JSON around the message.
  /(?<=[{,] ?)["']\w+["'] ?:/g,
  // Names of models, such as kimi-k2-thinking.
  /(?<![\w.-])[\w.]+(-[\w.]+)*(?<!\bmany|\bnon|\bper|\bmulti)-(thinking|reasoning|vision|image)\b[\w.:-]*/gi,
];

/** A word in quotes or in a path, one that follows "field" or the like, or one that is no English. */
const NAME =
  /(?<=[.`'"[])[a-z_]\w*(?=[.`'"[\]:,]| ?$)|(?<=\.)[a-z_]\w*|(?<=(?:field|key|property|parameter|argument|type|variant|字段|参数|类型)s?\)?(?:[:：] ?| ))[a-z_]\w*|\b[a-z]+_\w+|\b(?:caller|citations)\b/gi;

const STATUS = /(?:^\W*|error:? \(?|status(?:.code)?\W{1,3}|\bcode\W{1,3}|http )([45]\d\d)\b/i;

export interface Wording {
  /** The message, without its wrapping, its asides and its backticks. */
  text: string;
  /** The HTTP status, where one is given. */
  status: number | undefined;
  /** The keys, types and ids that it may be naming. */
  names: ReadonlySet<string>;
}

export function readWording(errorText: string): Wording {
  const whole = unescaped(errorText);
  const message = ASIDES.reduce((rest, aside) => rest.replace(aside, ''), whole);
  return {
    text: message.replaceAll('`', '').trim(),
    status: Number(STATUS.exec(whole)?.[1]) || undefined,
    names: new Set(message.match(NAME)),
  };
}
