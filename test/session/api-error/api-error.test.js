import { describe, expect, test } from 'vitest';
import { readError } from '../../../src/session/api-error/api-error.ts';
import { complaintOf, namesMedia } from '../../../src/session/api-error/media.ts';

/** Paraphrased from public reports. */
const SUBJECTS = {
  media: [
    'the chosen model does not support image input (ref: 4f2a9c1e-0401)',
    'No endpoints found that support image input',
    'Failed to deserialize the body: messages[8]: unknown variant `image_url`, expected `text` at line 1 column 9000',
    'acme/coder-30b is not a multimodal model',
    "This backend does not support 'image' blocks (messages[12].content).",
    "This model doesn't support the image content block that you provided.",
    'Invalid content type. image_url is only supported by certain models.',
    "only 'text' content type is supported",
    "messages.content.type 参数非法，取值范围 ['text']",
    '当前模型不支持图片输入',
    'このモデルは画像の入力に対応していません',
    'Модель не поддерживает изображения',
    'El modelo no admite imágenes',
    'vision is not enabled for this deployment',
    'At most 4 image(s) may be provided in one request.',
    'Provided image is not valid.',
    'messages.2.content.0.tool_result.content.0.image.source.base64: image exceeds 5 MB maximum: 6000000 bytes > 5242880 bytes',
    'unsupported content type in ContentBlockParamUnion: document',
    "Input tag 'document' found using 'type' does not match any of the expected tags: 'text', 'thinking'",
    'A maximum of 100 PDF pages may be provided.',
  ],
  thinking: [
    'messages.413.content.0: Invalid `signature` in `thinking` block',
    'reasoning `encrypted_content` was not issued to this caller',
    'The encrypted content gAAA…Zg== could not be verified.',
    'Corrupted thought signature.',
    'Unsupported content type: redacted_thinking',
    'messages.3.content.0: unknown variant `thinking`, expected one of `text`, `image_url`',
    "'messages.2': property 'reasoning_content' is unsupported",
    'messages.1.assistant.reasoning_content: Extra inputs are not permitted',
    'messages.7.content.0.thinking.signature: Field required',
    'thinking block is missing its signature',
    'User messages cannot contain reasoning content. Please remove it.',
    '思考内容的签名无效',
  ],
  'thinking-wanted': [
    'The `reasoning_content` in the thinking mode must be passed back to the API.',
    'The `content[].thinking` in the thinking mode must be passed back to the API.',
    'thinking is enabled but reasoning_content is missing in assistant tool call message at index 9',
    'Missing `reasoning_content` field in the assistant message at message index 2.',
    'Function call is missing a thought_signature in functionCall parts.',
    "Item 'fc_1' of type 'function_call' was provided without its required 'reasoning' item: 'rs_1'.",
    '思考模式下必须回传 reasoning_content',
  ],
  key: [
    'messages.3.content.0.tool_use.caller: Extra inputs are not permitted',
    'messages.1.content.0.thinking.cache_control: Extra inputs are not permitted',
    'messages.0.content.1.image.uuid: Extra inputs are not permitted',
    'messages[3].content[0]: unknown field `caller`, expected one of `id`, `name`, `cache_control`',
    '#/messages/3/content/0: extraneous key [caller] is not permitted',
    'Unknown name "caller" at \'contents[1].parts[0]\': Cannot find field.',
    "Unknown parameter: 'messages[1].content[0].citations'.",
    "Additional properties are not allowed ('caller' was unexpected)",
    "[{'type': 'extra_forbidden', 'loc': ('body', 'messages', 1, 'caller'), 'msg': 'Extra inputs are not permitted', 'input': 'the image is too long for the context window'}]",
    '请求包含未知字段 caller',
  ],
  'block-type': [
    "Input tag 'fallback' found using 'type' does not match any of the expected tags: 'image', 'thinking'",
    'messages[4]: content[0] type "server_tool_use" is not supported',
    'unknown variant `search_result`, expected one of `text`, `image`',
  ],
  'tool-reference': ['failed to convert tool result content: unsupported content type: tool_reference'],
  context: [
    'Prompt exceeds max length',
    'invalid params, context window exceeds limit',
    'the request exceeds the available context size, try increasing it',
    'Your input exceeds the context window of this model.',
    'context_length_exceeded',
    '输入长度超过模型上限',
    'Превышена длина контекста',
  ],
  'request-size': ['Request Entity Too Large', 'total message size 5000000 exceeds limit 2097152', '请求体过大'],
  service: [
    'Rate limit reached: input tokens exceed 30000 tokens per minute',
    'Too many tokens, please wait before trying again.',
    'Request too large for model acme-70b on tokens per minute (TPM): Limit 6000, Requested 9000',
    'Quota exceeded for image input on this project',
    'Overloaded',
    'invalid x-api-key',
    'Your credit balance is too low for a prompt of this length',
    '请求频率过高，已限流',
  ],
  gateway: [
    'tools.0.custom.defer_loading: Extra inputs are not permitted',
    'tools.3.custom.input_schema.properties.image: JSON schema is invalid',
    'Unknown name "cache_control" at \'tools[0].function_declarations[2]\'',
    'system.1.cache_control.scope: Extra inputs are not permitted',
  ],
  setting: [
    '`max_tokens` must be greater than `thinking.budget_tokens`.',
    'thinking.enabled.budget_tokens: Input should be greater than or equal to 1024',
    "thinking: Input tag 'adaptive' found using 'type' does not match any of the expected tags: 'disabled', 'enabled'",
    'max_tokens: 64000 > 32000, which is the maximum allowed number of output tokens',
    'Invalid max_tokens value, the valid range of max_tokens is [1, 8192]',
    '"acme:8b" does not support thinking',
    'Unrecognized request argument supplied: reasoning_effort',
    'thinking: Extra inputs are not permitted',
    '`temperature` may only be set to 1 when thinking is enabled.',
    'The model acme-4-vision-preview does not exist',
  ],
  policy: ['Input image data may contain inappropriate content.'],
  unstated: ['Invalid request Error', 'Provider returned error'],
};

const asJson = (message) => JSON.stringify({ type: 'error', error: { type: 'invalid_request_error', message } });
const WRAPPINGS = [
  (message) => `API Error: 400 ${message}`,
  (message) => `API Error: 400 ${asJson(message)}`,
  (message) =>
    `API Error: 400 ${JSON.stringify({ error: { message: 'Provider returned error', code: 400, metadata: { raw: asJson(message), provider_name: 'Acme' } } })}`,
  (message) =>
    `API Error: 400 ${asJson(`litellm.BadRequestError: AcmeException - ${asJson(message)}. Received Model Group=acme-k2-thinking\nAvailable Model Group Fallbacks=None`)}`,
  (message) =>
    `API Error: 400 ${JSON.stringify([{ error: { code: 400, message: asJson(message), status: 'INVALID_ARGUMENT' } }], null, 2)}`,
  (message) =>
    `API Error: 400 ${asJson(message).replace(/[^ -~]/g, (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, '0')}`)}`,
];

describe.each(Object.entries(SUBJECTS))('%s', (subject, messages) => {
  test.each(messages)('%s', (message) => {
    expect(WRAPPINGS.map((wrap) => readError(wrap(message)).subject)).toEqual(WRAPPINGS.map(() => subject));
  });
});

test.each([
  ['API Error: 500 image input is not supported by this build', 'media'],
  ['API Error: 404 No endpoints found that support image input', 'media'],
  ['API Error: 429 The prompt is too long for your tier right now', 'service'],
  ['API Error: 403 This account may not send images', 'service'],
  ['API Error: 503 upstream connect error', 'service'],
  ['API Error: 500 image service unavailable', 'service'],
  ['API Error: 400 Invalid schema for function read_image: array schema missing items', 'gateway'],
  ['API Error: 400 mcp__scans__open_pdf is disabled', 'unstated'],
  ['API Error: 413 status code (no body)', 'request-size'],
  ['API Error: 400 status code (no body)', 'unstated'],
  ['No response requested.', undefined],
])('the status counts in %s', (message, subject) => expect(readError(message).subject).toBe(subject));

test.each([
  ['prompt is too long: 201413 tokens > 200000 maximum', { tokens: 200_000 }],
  [
    "This model's maximum context length is 102400 tokens. However, you requested 103057 tokens (39057 in the messages, 64000 in the completion).",
    { tokens: 102_400, replyTokens: 64_000 },
  ],
  [
    'input length and `max_tokens` exceed context limit: 189136 + 20000 > 204648',
    { tokens: 204_648, replyTokens: 20_000 },
  ],
  ["The input (233781 tokens) is longer than the model's context length (202752 tokens).", { tokens: 202_752 }],
  ['The input token count (1196265) exceeds the maximum number of tokens allowed (1048575)', { tokens: 1_048_575 }],
  ['Your request exceeded model token limit: 262144 (requested: 265424)', { tokens: 262_144 }],
  ['Range of input length should be [1, 129024]', { tokens: 129_024 }],
  ['prompt token count of 140000 exceeds the limit of 128,000', { tokens: 128_000 }],
  ['Prompt contains 40000 tokens, too large for model with 32768 maximum context length', { tokens: 32_768 }],
  ['This exceeds the context window of 128k tokens', { tokens: 128_000 }],
  ['输入长度 140000 超过最大上下文长度 131072', { tokens: 131_072 }],
  ['prompt too long; exceeded max context length by 5120 tokens', { tokens: undefined }],
  ['messages.1044.content.1.image.source.base64: image exceeds 2 MB maximum', { bytes: 2e6, images: undefined }],
  ['image exceeds 5 MB maximum: 6000000 bytes > 5242880 bytes', { bytes: 5_242_880, images: undefined }],
  ['total message size 5000000 exceeds limit 2097152', { bytes: 2_097_152 }],
  ['image dimensions exceed max allowed size for many-image requests: 2000 pixels', { pixels: 2000 }],
  ['At most 4 image(s) may be provided in one request.', { images: 4 }],
  ['Too many images in request: 12 > 8', { images: 8 }],
  ['too much media: 0 document pages + 101 images > 100', { images: 100 }],
  ['PDF too large (max 100 pages, 20MB).', { pages: 100 }],
])('%s states its limits', (message, limits) => expect(readError(message).limits).toMatchObject(limits));

test.each([
  ['this model does not support image input', 'unsupported', ['image']],
  ['At most 0 image(s) may be provided in one request.', 'unsupported', ['image']],
  ['acme is not a multimodal model', 'unsupported', ['image', 'document']],
  ['PDF input is not supported', 'unsupported', ['document']],
  ['unsupported image format', 'unreadable', ['image']],
  ['Could not process image', 'unreadable', ['image']],
  ['Image does not match the provided media type image/png', 'provable', ['image']],
])('%s is a complaint of the kind %s', (message, complaint, types) => {
  const error = readError(message);
  expect(complaintOf(error)).toBe(complaint);
  expect(['image', 'document'].filter((type) => namesMedia(error, type))).toEqual(types);
});
