import { chatOf } from './chat-builder.js';
import { home, write } from './harness.js';
import { pdf, text, uuid } from './session-builder.js';

export const OUTPUTS = '/mnt/user-data/outputs';
/** Every byte value, in no format. */
export const BINARY = Buffer.from(Array.from({ length: 70_000 }, (_, at) => (at * 31 + (at >> 8)) & 255));

/** A call and its result. */
export const tool = (name, input, result = {}) => [
  { type: 'tool_use', name, input },
  { type: 'tool_result', name, content: [text('OK')], ...result },
];
export const create = (file, file_text) => tool('create_file', { path: `${OUTPUTS}/${file}`, file_text });
export const shell = (command, result) => tool('bash_tool', { command }, result);
export const present = (file) =>
  tool(
    'present_files',
    { filepaths: [`${OUTPUTS}/${file}`] },
    { content: [{ type: 'local_resource', file_path: `${OUTPUTS}/${file}`, name: file, uuid: uuid(`shown/${file}`) }] },
  );
export const send = (file, id = uuid(file)) =>
  tool('SendUserFile', { files: [file] }, { file_deliveries: [{ file_uuid: id, path: `${OUTPUTS}/${file}` }] });

export const sourceUrl = (n) => `https://journal-${n}.example.org/articles/2026/soil-and-frost-study-${n}`;

/** A research report with one citation for each of its sentences. */
export function report(citations, sources) {
  let content = '# Frost and soil\n\n';
  const md_citations = Array.from({ length: citations }, (_, at) => {
    const start_index = content.length;
    content += `Trial ${at} found that beans sown after the last frost gave a better yield in the north bed than those sown before it.`;
    const [title, url, end_index] = [`Soil and frost, study ${at % sources}`, sourceUrl(at % sources), content.length];
    content += at % 5 === 4 ? '\n\n' : ' ';
    const icon_url = `https://icons.example.org/?domain=${url}`;
    return {
      uuid: uuid(`citation/${at}`),
      title,
      url,
      metadata: { type: 'generic_metadata', preview_title: title, icon_url, source: 'Journal' },
      origin_tool_name: 'web_search',
      sources: [{ uuid: uuid(`source/${at}`), title, url, icon_url, source: 'Journal', content_body: null }],
      start_index,
      end_index,
    };
  });
  return {
    command: 'create',
    id: 'compass_artifact_wf-1',
    type: 'text/markdown',
    title: 'Frost report',
    content,
    md_citations,
  };
}

export const PROJECT = {
  uuid: uuid('allotment'),
  name: 'Allotment',
  description: 'Plot 14, on clay',
  prompt_template: 'Give every measure in litres and metres.',
  docs: [{ uuid: uuid('rules'), filename: 'site rules.md', content: 'No hoses after nine.\n' }],
};
export const SURVEY = { file_uuid: uuid('survey'), file_name: 'survey.pdf', file_kind: 'document' };

/** A chat in a project, with a research report and two files handed over. */
export const projectChat = (more = []) => ({
  ...chatOf('Frost research', [
    'When do I sow? say-001',
    [...tool('artifacts', report(6, 3)), text('Here is the report. say-002')],
    'Make a planner. say-003',
    [...create('notes.md', 'first draft\n'), ...present('notes.md'), ...send('planner.xlsx'), text('Done. say-004')],
    ...more,
  ]),
  project_uuid: PROJECT.uuid,
  project: { uuid: PROJECT.uuid, name: PROJECT.name },
});

/** That chat as `grab` leaves it in a folder. Returns the folder. */
export function grabbed(chat = projectChat(), name = 'grabbed') {
  write(home(name, 'files/sandbox-1.bin'), 'final notes\n');
  write(home(name, `files/${uuid('planner.xlsx')}.bin`), BINARY);
  write(home(name, `files/${SURVEY.file_uuid}.pdf`), pdf());
  const fetched = {
    cdce_outputs: { [`${OUTPUTS}/notes.md`]: 'sandbox-1' },
    cdce_project: { ...PROJECT, files: [SURVEY] },
  };
  write(home(name, 'conversation.json'), { ...fetched, ...chat });
  return home(name);
}
