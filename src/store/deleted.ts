import fs from 'node:fs';
import path from 'node:path';
import { asString, parseRecord } from '../session/json.ts';
import { Refusal } from '../session/refusal.ts';
import { count, number, preview } from '../session/text/words.ts';
import { namesIn, projectFolders } from './projects.ts';
import { promptHistoryFile, promptLines } from './prompt-history.ts';
import { retentionFor } from './settings.ts';

const MOST_PROMPTS = 5;

/** Says what is left of a session whose file is gone, if anything shows that there was one with an id that starts so. */
export function deletedSession(start: string, configDir: string): Refusal | undefined {
  if (!/^[0-9a-f]{8}[0-9a-f-]{0,28}$/.test(start)) return undefined;
  const history = promptHistoryFile(configDir);
  const prompts = [];
  for (const line of promptLines(history)) {
    const prompt = line.includes(start) ? parseRecord(line.toString().trim()) : undefined;
    if (prompt && asString(prompt.sessionId)?.startsWith(start)) prompts.push(prompt);
  }
  const within = (folder: string) =>
    namesIn(folder).flatMap((name) => (name.startsWith(start) ? path.join(folder, name) : []));
  const hasBackup = within(path.join(configDir, 'cdce', 'backups')).some((folder) => namesIn(folder).length);
  const copies = projectFolders(configDir)
    .flatMap(within)
    .filter((file) => file.includes('.jsonl') && fs.existsSync(file));
  if (!prompts.length && !hasBackup && !copies.length) return undefined;

  const [id, project] = [asString(prompts[0]?.sessionId) ?? start, asString(prompts.at(-1)?.project)];
  const days = count(retentionFor(configDir, project).days, 'day');
  const more = prompts.length - MOST_PROMPTS;
  return new Refusal(
    `the file of session ${id}${project ? `, in ${project},` : ''} is gone. The likely cause is the client's cleanup, which deletes a session after ${days} without use ("cleanupPeriodDays"); \`cdce guard on\` prevents that. What is left:`,
    [
      hasBackup ? `a backup of cdce's, which \`cdce undo ${start}\` restores` : "no backup of cdce's",
      ...copies.map((copy) => `a copy: ${copy}`),
      ...(prompts.length ? [`${count(prompts.length, 'prompt')}, without replies, in ${history}:`] : []),
      ...prompts.slice(0, MOST_PROMPTS).map(({ display }) => `  ${preview(asString(display) ?? '', 100)}`),
      ...(more > 0 ? [`  and ${number(more)} more, on the lines with that id`] : []),
    ],
  );
}
