import fc from 'fast-check';
import { chatOf } from './chat-builder.js';
import { OUTPUTS } from './project-chat.js';
import { text, uuid } from './session-builder.js';

// The shapes that claude.ai is known to give, and some that it may. `mark(...kinds)` makes a marker, and notes the kinds
// under which a report may count it. `file(marker)` puts a file beside the chat, and gives its id.

const call = (mark, name, input, result, more) => [
  { type: 'tool_use', id: null, name, input: { ...input, description: mark('tool call') }, ...more },
  { type: 'tool_result', tool_use_id: null, name, is_error: false, content: [text('OK')], ...result },
];
const padded = (marker) => `${'rake the bed '.repeat(60)}${marker} ${'and sow it '.repeat(60)}`;

const EITHER = [
  (mark) => ({ content: [text(padded(mark('text', 'message')))] }),
  (mark) => ({ content: [{ type: 'voice_note', title: 'Memo', text: mark('text', 'message') }] }),
  (mark) => ({ content: [{ type: 'injected_prompt_block', prompt: mark('private block') }] }),
  (mark) => ({ content: [{ type: 'flag', flag: mark('private block'), helpline: null }] }),
  (mark) => ({ content: [{ type: 'poll', options: [{ label: mark('text', 'message') }] }] }),
  (mark) => ({ content: [{ type: 'card', text: mark('text', 'message'), back: mark('back field') }] }),
  (mark) => ({ content: [{ ...text('Noted.'), aside: [mark('aside field')] }] }),
  (mark) => ({ attachments: [{ file_name: 'a.txt', extracted_content: padded(mark('attachment')) }] }),
  (mark) => ({ attachments: [{ file_name: '', extracted_content: mark('attachment'), ocr: mark('ocr field') }] }),
  (mark, file) => ({ files: [{ file_uuid: file(mark('attachment')), file_name: 'b.csv', file_kind: 'blob' }] }),
  (mark, file) => ({ files_v2: [{ file_uuid: file(`\0${mark()}`), file_name: 'c.bin', file_kind: 'blob' }] }),
  (mark) => ({ files: [{ file_name: mark('image'), file_kind: 'image', caption: mark('caption field') }] }),
  (mark) => ({ compaction_summary: [text(mark('compaction summary'))] }),
  (mark) => ({ sync_sources: [{ config: { path: mark('sync_sources field') } }] }),
];

const cited = (url) => ({ start_index: 0, end_index: 3, url, title: 'Source' });
const REPLY = [
  (mark) => [{ type: 'thinking', thinking: mark('thinking block'), summaries: [] }],
  (mark) => [{ type: 'thinking', thinking: '', summaries: [{ summary: mark('thinking block') }] }],
  (mark) => [
    { type: 'thinking', thinking: 'Hm.', summaries: [{ summary: mark('thinking summary', 'thinking block') }] },
  ],
  (mark) => [{ ...text('Sow.'), citations: [{ details: { url: `https://a.example/${mark('citation')}` } }] }],
  (mark) => [
    {
      ...text('Sow.'),
      citations: [{ ...cited('https://a.example'), sources: [{ url: `https://b.example/${mark('citation')}` }] }],
    },
  ],
  (mark) => [{ ...text('Sow.'), citations: [{ ...cited('https://a.example'), quote: mark('quote field') }] }],
  ...[
    (mark) => ({ metadata: { site_name: 'A', content_body: mark('source excerpt') } }),
    (mark) => ({ metadata: { preview_title: mark('source detail') } }),
    (mark) => ({ title: null, metadata: { preview_title: mark('citation') } }),
    (mark) => ({ details: { type: 'web_search_citation', snippet: mark('snippet field') } }),
    (mark) => ({ sources: [{ url: 'https://b.example', content_body: mark('source excerpt') }] }),
    (mark) => ({ sources: [{ url: 'https://b.example', subtitles: [mark('source detail')] }] }),
  ].flatMap((fields) => {
    const citations = (mark) => [{ ...cited('https://a.example'), ...fields(mark) }];
    return [
      (mark) => [{ ...text('Sow.'), citations: citations(mark) }],
      (mark) => call(mark, 'artifacts', { id: uuid(mark.serial), content: 'Sow.', md_citations: citations(mark) }),
    ];
  }),
  ...[
    (mark) => ({ prompt_context_metadata: { age: mark('source detail') } }),
    (mark) => ({ metadata: { site_domain: 'a.example', author: mark('author field') } }),
    (mark) => ({ links: [{ title: mark('links field') }] }),
  ].map(
    (fields) => (mark) =>
      call(mark, 'web_fetch', {}, { content: [{ type: 'knowledge', url: 'https://a.example', ...fields(mark) }] }),
  ),
  (mark) => call(mark, 'mail', {}, {}, { context: { tools: [], hint: mark('hint field') } }),
  (mark) => [{ type: 'thinking', summaries: [{ summary: 'Hm.', detail: mark('detail field', 'thinking block') }] }],
  (mark) => [{ ...text('Sow.'), citations: [cited(`drive:${mark('citation')}`)] }],
  (mark) =>
    call(
      mark,
      'web_search',
      {},
      { content: [{ type: 'knowledge', title: 'T', url: 'https://a.example', text: padded(mark('tool result')) }] },
    ),
  (mark) =>
    call(
      mark,
      'drive',
      {},
      { content: [{ ...text('Doc'), doc_uuid: uuid(1), extras: { owner: mark('extras field') } }] },
    ),
  (mark) => call(mark, 'mail', {}, { structured_content: { threads: [{ subject: mark('structured result') }] } }),
  (mark) => call(mark, 'mail', {}, { content: [], structured_content: { subject: mark('tool result') } }),
  (mark) => call(mark, 'repl', {}, { display_content: { type: 'table', table: [[mark('tool display')]] } }),
  (mark) => call(mark, 'repl', {}, { meta: { note: mark('meta field') } }, { message: mark('status message') }),
  (mark) => call(mark, 'repl', {}, { is_error: true, content: [text(mark('tool result'))] }),
  (mark) =>
    call(mark, 'view', {}, { content: [{ type: 'image', file_uuid: uuid(mark.serial), alt: mark('alt field') }] }),
  (mark) => call(mark, 'show_widget', { title: 'w', widget_code: mark('artifact') }),
  (mark) =>
    call(mark, 'create_file', { path: `${OUTPUTS}/${uuid(mark.serial)}.md`, file_text: padded(mark('artifact')) }),
  (mark) =>
    call(mark, 'artifacts', {
      command: 'create',
      id: uuid(mark.serial),
      content: mark('artifact'),
      md_citations: [cited(`https://a.example/${mark('citation')}`)],
    }),
  (mark, file) =>
    call(mark, 'SendUserFile', {}, { file_deliveries: [{ file_uuid: file(mark()), path: `${OUTPUTS}/out.bin` }] }),
  (mark) => call(mark, 'SendUserFile', {}, { file_deliveries: [{ file_uuid: uuid(mark.serial), path: mark('file') }] }),
  (mark) => call(mark, 'present_files', {}, { content: [{ type: 'local_resource', file_path: mark('file') }] }),
].map((blocks) => (mark, file) => ({ content: blocks(mark, file) }));

const AROUND = [
  (mark) => ({ summary: mark('summary') }),
  (mark) => ({ project: { uuid: uuid('project'), motto: mark('motto field') } }),
  (mark) => ({ canvas: { body: mark('canvas field') } }),
  (mark) => ({
    cdce_project: {
      uuid: uuid('project'),
      name: 'Plot',
      description: mark('project text'),
      prompt_template: mark('project text'),
      docs: [{ filename: 'd.md', content: mark() }],
      memory: mark('memory field'),
    },
  }),
];

const some = (shapes) => fc.uniqueArray(fc.constantFrom(...shapes), { maxLength: 6 });

/** Chats with a marker in each piece of content, and the files beside them. */
export const markedChats = fc
  .tuple(
    fc.array(fc.tuple(some(EITHER), some([...EITHER, ...REPLY, ...REPLY])), { minLength: 1, maxLength: 4 }),
    some(AROUND),
  )
  .map(([turns, around]) => {
    const [markers, files] = [[], []];
    function mark(...kinds) {
      mark.serial = markers.length + 1;
      markers.push({ marker: `mark${mark.serial}x`, kinds });
      return markers.at(-1).marker;
    }
    function file(content) {
      files.push([`${uuid(content)}.bin`, content]);
      return uuid(content);
    }
    function merged(shapes, fields) {
      for (const shape of shapes)
        for (const [key, value] of Object.entries(shape(mark, file))) fields[key] = fields[key]?.concat(value) ?? value;
      return fields;
    }
    const messages = turns.flat().map((shapes) => merged(shapes, { content: [text(mark('text', 'message'))] }));
    return { chat: { ...chatOf('marked', messages), ...merged(around, {}) }, files, markers };
  });
