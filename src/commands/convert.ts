import fs from 'node:fs';
import type { Conversion, ConvertOptions } from '../api.ts';
import { ChatReader, type Entry } from '../convert/input/inputs.ts';
import { noChats, picked, type Survey, survey } from '../convert/input/select.ts';
import { Destination } from '../operations/import/destination.ts';
import { importChat } from '../operations/import/import-chat.ts';
import { perform, withRehearsals } from '../operations/import/rehearsal.ts';
import { firstResumeCommand } from '../report/commands.ts';
import { batchRow, chatRow, conversionReport, projectRows } from '../report/conversion.ts';
import { advice } from '../report/findings.ts';
import { toJson } from '../report/json.ts';
import { DRY_RUN } from '../report/phrases.ts';
import { complain, pour, print, progressBar, tell } from '../report/terminal.ts';
import { MIB } from '../session/limits.ts';
import { Refusal } from '../session/refusal.ts';
import { count, preview } from '../session/text/words.ts';
import { describeFailure } from '../store/failure.ts';
import { spool } from '../store/spool.ts';
import type { Args, ExitStatus } from './definitions.ts';
import { refuseSharedStdout, STREAM } from './streams.ts';

type Failure = Survey['failures'][number];
type ConvertArgs = ConvertOptions & Partial<Pick<Args<'convert'>, 'inputs' | 'list' | 'chat' | 'all' | 'json'>>;

interface Job {
  reader: ChatReader;
  to: Destination;
  args: ConvertArgs;
}

const failuresJson = (failures: readonly Failure[]) => failures.map(({ origin, message }) => ({ origin, message }));
const passedOver = (shells: number) => (shells ? `; ${count(shells, 'deleted or empty chat')} passed over` : '');

function refuseSingleOptions({ out, sessionId, branch }: ConvertArgs) {
  if (out || sessionId || branch) throw new Refusal('--out, --session-id and --branch take one chat');
}

const projectFailures = ({ projects }: ChatReader) =>
  Array.from(projects.failures, ([origin, message]): Failure => ({ kind: 'failure', origin, message }));

function list(surveyed: Awaited<ReturnType<typeof survey>>, { reader, args }: Job): ExitStatus {
  const [{ shells }, projects] = [surveyed, reader.projects.summaries];
  const failures = [...surveyed.failures, ...projectFailures(reader)];
  if (!surveyed.chats.length && !shells && !projects.length) throw noChats({ shells, failures });
  const chats = surveyed.chats.filter(({ id }) => surveyed.picks.some((pick) => pick.lists(id)));
  print(
    args.json
      ? [toJson({ chats, projects, shells, failures: failuresJson(failures) })]
      : [...chats.map(chatRow), '', `${count(chats.length, 'chat')}${passedOver(shells)}.`, ...projectRows(projects)],
  );
  for (const { origin, message } of failures) complain(message, origin);
  return failures.length ? 1 : 0;
}

/** A shortened chat points to its transcript, which would have no place beside a stream. */
async function pourChat(chat: Conversion, output: Uint8Array, { dryRun }: ConvertArgs) {
  if (chat.transcript)
    throw new Refusal(
      'the chat is too long to resume whole, and its transcript needs a folder; give --out FILE, or a higher --max-tokens',
    );
  if (!dryRun) await pour([output]);
  tell(...conversionReport({ ...chat, path: STREAM }, dryRun ?? false));
}

/** One chat that fails does not stop the rest. */
async function convertEach(entries: AsyncIterable<Entry> | Entry[], { reader, to, args }: Job): Promise<ExitStatus> {
  const sessions: Conversion[] = [];
  const failures: Failure[] = [];
  const bar = progressBar('Converting');
  let shells = 0;
  const bytesInAll = () => (args.all ? Math.max(reader.progress.total, reader.progress.done) : 0);
  for await (const [entry, rehearsal] of withRehearsals(entries, to, bytesInAll)) {
    if (entry.kind === 'shell') shells++;
    else if (entry.kind === 'failure') failures.push(entry);
    else {
      if (entry.summary.bytes > MIB) await to.loneFiles.release();
      const origin = `${preview(entry.summary.title)} (${entry.summary.id})`;
      const named = args.project ? reader.projects.named(args.project) : undefined;
      // How far the reader has run ahead of this chat must not decide which projects it finds.
      const convertIt = async () =>
        (rehearsal && (await perform(rehearsal, entry.raw, to))) ??
        importChat(entry.raw, to, {
          project: named ?? reader.projects.of(entry.raw.chat, args.all ? entry.projectsBefore : undefined),
          inMemory: args.out === STREAM,
        });
      await convertIt().then(
        (session) => sessions.push(session),
        (error) => failures.push({ kind: 'failure', origin, message: describeFailure(error) }),
      );
    }
    bar.update(reader.progress.done / reader.progress.total, count(sessions.length, 'chat'));
  }
  bar.clear();
  const [first] = sessions;
  // A bad project is always named, but fails only a run that is about projects or has nothing else to show.
  if (args.project || !first) failures.push(...projectFailures(reader));
  else if (args.all || sessions.some(({ leftOut }) => leftOut.some(({ what }) => what === 'project')))
    for (const { origin, message } of projectFailures(reader)) complain(message, origin);
  if (!first && failures.length < 2) throw noChats({ shells, failures });
  if (first?.output) await pourChat(first, first.output, args);
  else if (args.json) print([toJson({ sessions, shells, failures: failuresJson(failures) })]);
  else if (first && sessions.length === 1) print(conversionReport(first, args.dryRun ?? false));
  else if (first) {
    const total = `${count(sessions.length, 'chat')}${passedOver(shells)}${failures.length ? `; ${failures.length} failed` : ''}.`;
    print([
      ...sessions.map(batchRow),
      '',
      total,
      args.dryRun ? DRY_RUN : advice('To resume one', firstResumeCommand('ID', first.cwd)),
    ]);
  }
  for (const { origin, message } of failures) complain(message, origin);
  return first ? (failures.length ? 1 : 0) : 2;
}

async function* only(entries: AsyncIterable<Entry>, ids: ReadonlySet<string>): AsyncGenerator<Entry> {
  for await (const entry of entries)
    if (entry.kind === 'failure' || (entry.kind === 'chat' && ids.has(entry.summary.id))) yield entry;
}

const isStored = (input: string) => !fs.existsSync(input) || !fs.statSync(input).isFIFO();

async function convert(job: Job, inputs: string[]): Promise<ExitStatus> {
  const { reader, args } = job;
  const canReadTwice = inputs.every((input) => input !== STREAM && isStored(input));
  if (args.all && !args.list) {
    // The project may come after the chats.
    if (args.project && canReadTwice) await survey(reader.read(inputs), []);
    return convertEach(reader.read(inputs), job);
  }
  const surveyed = await survey(reader.read(inputs), args.chat ?? [], args.list);
  if (args.list) return list(surveyed, job);

  const canAsk = process.stdin.isTTY && process.stdout.isTTY && !args.json && canReadTwice;
  if (canAsk && !args.chat && surveyed.chats.length > 1) {
    const ids = await (await import('../ui/pick-chats.tsx')).pickChats(surveyed.chats);
    if (!ids.size) throw new Refusal('no chat was chosen');
    if (ids.size > 1) refuseSingleOptions(args);
    return convertEach(only(reader.read(inputs), ids), job);
  }
  return convertEach([...picked(surveyed), ...surveyed.failures], job);
}

export async function run(args: ConvertArgs): Promise<ExitStatus> {
  const { inputs = [], all, chat = [] } = args;
  refuseSharedStdout(args);
  const to = new Destination(args, all);
  if (!inputs.length)
    throw new Refusal('name a conversation.json or an account export; `cdce grab` fetches a chat from the browser');
  if (all || chat.length > 1) refuseSingleOptions(args);
  const reader = new ChatReader(spool, args.filesDir);
  try {
    return await convert({ reader, to, args }, inputs);
  } finally {
    await to.loneFiles.release();
    reader.close();
  }
}
