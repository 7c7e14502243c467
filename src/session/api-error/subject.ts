import type { Wording } from './wording.ts';

const anyOf = (...patterns: RegExp[]) => new RegExp(patterns.map(({ source }) => source).join('|'), 'i');
/** Both, in either order. */
const both = (a: RegExp, b: RegExp) => new RegExp(`^(?=.*(?:${a.source}))(?=.*(?:${b.source}))`, 'i');

const BUSY = anyOf(
  /rate.?limit|too many requests|throttl|per (min|hour|day)|\b[TR]P[MD]\b|quota|overloaded|timed out|please wait/,
  /usage limit|hit your limit|(daily|weekly|monthly) (\w+ )?limit|credit|billing|balance|api.?key|authenticat|\/login/,
  /(service|server|backend|upstream) (is )?(\w+ )?(unavailable|down)|temporarily|bad gateway/,
  /限流|频率|并发|余额|额度|配额/,
);
const NOT_THE_REQUEST = new Set([401, 402, 403, 408, 429, 529]);

const EXCESS = /exceed|too (long|large|big|many|much)|(longer|larger|greater|more) than|overflow|at most|\bover\b|>/;
const FOREIGN_EXCESS = /超[过過出长限]|过[长大多]|太[长大]|上限|最[大多]|超え|초과|превыш|supera|exced|dépass|überschr/;
const TOO_MUCH = anyOf(EXCESS, FOREIGN_EXCESS);

export const UNSUPPORTED = anyOf(
  /(not?|n't|never|cannot|unable to) (\w+ ){0,3}(support|accept|allow|permit|enabled|capab)|unsupported|only (\w+ )?support|supports? (\w+ )?only/,
  /unknown variant|Input tag|not an? (multi.?modal|vision|VLM)|text.only|only.{0,12}\btext\b|\btext\b.{0,16}only/,
  /不支持|不支援|不接受|仅支持|只支持|サポート(されて|して)い(ません|ない)|対応していません|지원하지 않|지원되지 않|не поддерж/,
  /no (admite|soporta)|não (suporta|aceita)|pas en charge|pris en charge|supporte pas|nicht unterstützt|unterstützt kein/,
);
const UNKNOWN_KEY = anyOf(
  /extra (inputs?|fields?)|extra_forbidden|extraneous|additional ?propert|cannot find field|未知的?(字段|参数)|多余的?字段|不支持的?(字段|参数)/,
  /(unknown|unrecogni[sz]ed|unexpected|unsupported|unpermitted|invalid) (\w+ ){0,2}(field|key|name|propert|param|argument)/,
  /(field|key|property|parameter)s? \S+ (is |are )?(unsupported|not (allowed|permitted|supported|recogni[sz]ed))/,
);

export const IMAGE = anyOf(
  /(?<![a-z])(images?|pictures?|vision|visual)(?![a-z])|\bVLM\b/,
  /图片|图像|圖片|圖像|视觉|画像|이미지|изображени|im[aá]ge[nm]|\bBild(er|eingabe)?\b|immagin/,
);
export const DOCUMENT = /(?<![a-z])(pdfs?|documents?|input_file|file (input|content|part)s?)(?![a-z])|文档|документ/i;
/** Names neither, and so both. */
const ANY_MEDIA = anyOf(
  /multi.?modal|modalit|\bmedia\b|text.only|多模态|マルチモーダル|(仅|只)支持.{0,3}文本|content\.type.{0,20}\[.?text.?\]/,
  /only .?text.? (\w+ ){0,3}(supported|allowed|accepted)|(supports?|accepts?) (only text|text (\w+ )?only)|only (supports?|accepts?) text/,
);

const THINKING = /thinking|reasoning|thought|思考|推理|思维链|推論|추론|рассужден/;
/** What only stored thinking has, as against the request's setting of the same name. */
const OF_HISTORY = anyOf(
  /signature|encrypted|redacted_|(thinking|reasoning)[_ ]?(content|details|blocks?|items?|parts?)|\bblocks?\b/,
  /\b(messages|contents|input)[.[]|content[ _]?(type|\[)|Input tag|variant|history|签名|内容|块|历史|署名|서명|подпис/,
);
const SETTING =
  /\b(max_(\w+_)?tokens|budget_tokens|temperature|top_[pk]|tool_choice|reasoning.effort|output_config|stream_options|metadata|anthropic.beta|thinking\.(type|enabled|adaptive|display))\b|\b(thinking|reasoning): |parameters?:? .{0,2}(thinking|reasoning)\b/;
const outsideMessages = (pattern: RegExp) => new RegExp(`^(?!.*\\bmessages\\W{1,4}\\d).*(?:${pattern.source})`, 'i');

/** The first that fits decides, so the narrow come before the broad. */
const SUBJECTS = [
  ['policy', /(usage|content|safety) (polic|filter)|content_(policy|filter)|moderation|inappropriate|敏感|违规/i],
  ['previous-id', /previous_message_id/i],
  ['surrogate', /surrogate/i],
  ['cut-request', /not valid JSON: unexpected end of data/i],
  ['system-message', /role .?system.? must precede/i],
  [
    'empty',
    /text content blocks must|cache_control cannot be set for empty text|must have non-empty content|text\.text: Field required/i,
  ],
  ['trailing-thinking', /final block in an assistant message cannot be .?thinking/i],
  ['breakpoints', /maximum of \d+ blocks with cache_control/i],
  [
    'server-secret',
    /encrypted_index|encrypted_content.{0,8}search_result|decrypt web search|tool result content could not be processed/i,
  ],
  [
    'context',
    anyOf(
      /(prompt|input|conversation) (is |was )?too long|Context limit reached|max(imum)?[ _](context|prompt|input|model|sequence)[ _](len|size|window|tokens)/,
      /range of input length|reduce the length of the messages|tokens in request more than/,
      both(
        /context.?(length|window|size|limit)|(input|prompt|total)[ _](length|tokens?)|prompt exceeds|(model|request) token limit|number of tokens.{0,20}(input|prompt)|上下文|输入.{0,8}(长度|token)|(prompt|输入|对话) ?[超过太]长|コンテキスト|컨텍스트|контекст|contexto|contexte|Kontext/,
        TOO_MUCH,
      ),
    ),
  ],
  [
    'gateway',
    outsideMessages(
      /\b(tools|system)(\.\w|\[\d)|context_management|tool field|input_schema|schema for (function|tool)|(function|tool)[ _](schema|declarations?|definition)/,
    ),
  ],
  ['thinking-first', /Expected .?thinking.? or .?redacted_thinking|must start with a thinking block/i],
  [
    'thinking-wanted',
    anyOf(
      both(
        THINKING,
        /(pass|sen[dt]|echo)(ed)? (it )?back|\bmissing\b(?!.{0,8}\bsignature)|(reasoning_\w+|required .?reasoning).{0,12}(required|item)|must be (preserved|included|provided)|回传|传回|缺少|缺失/,
      ),
    ),
  ],
  [
    'setting',
    outsideMessages(
      anyOf(/(?<![.\w])thinking(\.(type|enabled|adaptive|display)|: Input tag)/, /max_tokens|budget_tokens/),
    ),
  ],
  ['thinking', /reasoning_(content|details)|thinking_blocks|signature.{0,4}Extra inputs/i],
  ['setting', outsideMessages(both(SETTING, UNKNOWN_KEY))],
  ['media', both(UNKNOWN_KEY, /(field|key|name|property|parameter):? .?(image_url|images)\b|\.(image_url|images): /)],
  ['result-key', both(UNKNOWN_KEY, /\btool_result\b/)],
  ['key', both(UNKNOWN_KEY, /\b(messages|contents?|block|caller|citations|cache_control)\b|extra inputs/)],
  ['tool-reference', /Tool reference .* not found|tool_reference/i],
  [
    'tool-result',
    /if is_error is true|status.{1,8}is_error|is_error.{1,8}status|search_result.{0,60}\ball\b|\ball\b.{0,60}search_result/i,
  ],
  [
    'tool-pair',
    /found without tool_result blocks|tool use concurrency|found in tool_result blocks|orphaned tool_result|must have a single result|multiple tool_result blocks|tool_result blocks must come first|Tool result missing|tool_call_ids?\b|role .?tool.? must/i,
  ],
  ['thinking', anyOf(both(THINKING, OF_HISTORY), /encrypted.content|bound to a different conversation/)],
  ['media', anyOf(IMAGE, DOCUMENT, ANY_MEDIA)],
  [
    'block-type',
    anyOf(
      /Input tag|unknown variant/,
      both(/(content|block|part).{0,24}type|\bblocks?\b|类型/, anyOf(UNSUPPORTED, /(unknown|invalid) (\w+ ){1,2}type/)),
    ),
  ],
  [
    'server-tool',
    /server_tool_use|server tool|found in \w+_tool_result blocks|without a corresponding \w+_tool_result|Unsupported tool content removed/i,
  ],
  ['tool-call', /tool_use ids must be unique|duplicate tool_use ID|tool_use\.(id|name|input)\b/i],
  [
    'request-size',
    anyOf(
      /(request|payload|body|entity)[ _](\w+ ){0,2}too[ _](large|big)|Request exceeds the maximum size/,
      both(/payload|\bbody\b|(request|message) size|请求体/, TOO_MUCH),
    ),
  ],
  ['setting', anyOf(SETTING, THINKING, /\bmodel\b.{0,60}(not found|not exist)|invalid model/)],
  ['key', UNKNOWN_KEY],
] as const;

/** What an API error is about. `unstated` is a refusal of the request that does not say why. */
export type Subject = (typeof SUBJECTS)[number][0] | 'service' | 'unstated';

/** Vendors and gateways word and wrap errors freely, so this goes by what is spoken of. */
export function subjectOf({ text, status }: Wording): Subject | undefined {
  // A tool may be called anything, such as `mcp__files__read_image`.
  const words = text.replace(/\bmcp__[\w-]+/g, 'mcp');
  const said = SUBJECTS.find(([, pattern]) => pattern.test(words))?.[0];
  if (said === 'policy') return said;
  if (BUSY.test(text) || NOT_THE_REQUEST.has(status ?? 0)) return 'service';
  // A gateway may pass a refusal on under a status of its own.
  if (said) return said;
  if (status === 413) return 'request-size';
  if (status === 400 || status === 415 || status === 422 || /invalid_request/.test(text)) return 'unstated';
  return (status ?? 0) >= 500 || /Connection error/i.test(text) ? 'service' : undefined;
}
