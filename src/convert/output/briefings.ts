import * as z from 'zod/mini';
import { count, preview, size } from '../../session/text/words.ts';
import type { Project } from '../chat/project.ts';

/** Stored in sessions, in the mark of a briefing. docs/importing.md has the format. */
export const keptSchema = z.object({
  id: z.string(),
  what: z.enum(['file', 'artifact', 'upload', 'project document']),
  name: z.string(),
  /** Its path in the session's folder. */
  file: z.string().check(z.regex(/^(outputs|project|uploads)(\/(?!\.\.?(\/|$))[^/\\]+)+$/)),
  state: z.enum(['original', 'replayed', 'stale', 'outdated', 'earlier']),
  size: z.number(),
  crc32: z.number(),
});

export type Kept = z.infer<typeof keptSchema>;

/** A line in which the import tells the model what the chat's messages do not. */
export interface Briefing {
  briefing: 'project' | 'files';
  text: string;
  files: Kept[];
  /** The project's name. */
  project?: string | undefined;
}

const MOST_LISTED = 200;
/** A path costs some 60 tokens, so a longer list names its folder once. */
const MOST_FULL_PATHS = 12;

const STATES: Record<Kept['state'], string> = {
  original: '',
  replayed: '',
  stale: '; possibly stale: rebuilt from tool calls, and a shell command may have changed it since',
  outdated: '; possibly stale: fetched before the later messages, in which a command may have changed it',
  earlier: '; an earlier version',
};

function listOf(files: readonly Kept[], pathOf: (file: string) => string): string {
  const [root = ''] = files[0]?.file.split('/') ?? [];
  const isShort = files.length <= MOST_FULL_PATHS;
  const rows = files.slice(0, MOST_LISTED).map(({ name, file, state, size: bytes }) => {
    const [details, inRoot] = [`(${size(bytes)}${STATES[state]})`, file.slice(root.length + 1)];
    const given = JSON.stringify(preview(name, 200));
    if (isShort) return `- ${given} ${details}: ${pathOf(file)}`;
    return `- ${inRoot} ${details}${inRoot.startsWith(name) || name.endsWith(inRoot) || inRoot.endsWith(`/${name}`) ? '' : `, which was ${given}`}`;
  });
  if (files.length > MOST_LISTED) rows.push(`- and ${count(files.length - MOST_LISTED, 'more file')}`);
  return [...(isShort ? [] : [`In ${pathOf(root)}`]), ...rows].join('\n');
}

export function projectBriefing(project: Project, files: Kept[], pathOf: (file: string) => string): Briefing {
  const { name, description, instructions } = project;
  const paragraphs = [
    `[This conversation was held on claude.ai, in the project ${JSON.stringify(name)}.]`,
    description && `About the project: ${description}`,
    instructions && `The user's instructions for the project, which still hold:\n\n${instructions}`,
    files.length &&
      `The project's documents are on this machine. Read one whenever it bears on the work:\n${listOf(files, pathOf)}`,
  ];
  return { briefing: 'project', text: paragraphs.filter(Boolean).join('\n\n'), files, project: name };
}

export function filesBriefing(outputs: Kept[], uploads: Kept[], pathOf: (file: string) => string): Briefing {
  const paragraphs = [
    outputs.length &&
      `[This conversation was held on claude.ai, whose sandbox and artifacts cannot be reached from here. What it goes on to produce is on this machine, in its last state. Use these paths to go on with the work:]\n${listOf(outputs, pathOf)}`,
    uploads.length &&
      `[These uploads of the conversation could not be put in its messages, and are on this machine:]\n${listOf(uploads, pathOf)}`,
  ];
  return { briefing: 'files', text: paragraphs.filter(Boolean).join('\n\n'), files: [...outputs, ...uploads] };
}
