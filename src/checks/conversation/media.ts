import { type Draft, readBlock } from '../../engine/draft.ts';
import type { Problem, Repair } from '../../engine/step.ts';
import { errorAt, type RecordedError } from '../../session/api-error/api-error.ts';
import { complaintOf, type MediaType, namesMedia, untriedMedia } from '../../session/api-error/media.ts';
import { asObject, asString } from '../../session/json.ts';
import { textBlock } from '../../session/record/api-blocks.ts';
import type { Block } from '../../session/record/block.ts';
import { decodeBase64, isPlainText, mediaBlock } from '../../session/record/media.ts';
import type { Session } from '../../session/resume/session.ts';
import { fenced, plainText } from '../../session/text/readable.ts';
import { type Context, error, type SaveMedia } from '../check.ts';
import { answering } from '../unexplained.ts';
import { scaleImage } from './scale-image.ts';

export const bytesOf = (block: Block) => decodeBase64(asString(asObject(readBlock(block).source)?.data) ?? '');

function standIn(block: Block, reason: string, save: SaveMedia | undefined): string {
  const removed = `[${block.type} removed: ${reason}`;
  if (!block.media) {
    const value = readBlock(block);
    const source = asObject(value.source);
    return `${removed}]\n${plainText({ ...source, title: value.title, text: source?.data })}`.trimEnd();
  }
  const bytes = bytesOf(block);
  // Bytes that turn out to be text, such as an error page, stay readable.
  if (!block.media.type && isPlainText(bytes)) return `[This ${block.type} was text:]\n${fenced(bytes.toString())}`;
  const saved = bytes.length ? save?.(bytes, block.media.type) : undefined;
  return saved ? `${removed}. It is saved as ${saved}]` : `${removed}]`;
}

/** Puts a line of text in the place of an image or document, and saves its bytes. */
export function takeOut(draft: Draft, block: Block, reason: string, save: SaveMedia | undefined): void {
  const text = standIn(block, reason, save);
  draft.replaceBlock(block, () => [textBlock(text)]);
  draft.release([block.line], `the ${block.type} is taken out: ${reason}`);
  if (!block.owner || !block.media) return;
  // The client keeps a second copy of what a tool read, for display.
  const data = asString(asObject(readBlock(block).source)?.data);
  draft.update(block.line, (record) => {
    const isCopy = asObject(asObject(record.toolUseResult)?.file)?.base64 !== undefined;
    if (isCopy || (data && JSON.stringify(record.toolUseResult)?.includes(data))) delete record.toolUseResult;
  });
}

export const takingOut = (block: Block, reason: string, save: SaveMedia | undefined): Repair => ({
  action: block.media?.type ? 'save it, and put text in its place' : 'put text in its place',
  apply: (draft) => takeOut(draft, block, reason, save),
});

export const relabelling = (block: Block, type: string): Repair => ({
  action: `label it ${type}`,
  apply(draft) {
    const labelled = mediaBlock(type, bytesOf(block));
    draft.replaceBlock(block, (value) => [labelled.type === block.type ? { ...value, ...labelled } : labelled]);
  },
});

export interface Bounds {
  base64?: number | undefined;
  side?: number | undefined;
}

export async function rescale(draft: Draft, block: Block, bounds: Bounds, save: SaveMedia | undefined): Promise<void> {
  const scaled = await scaleImage(bytesOf(block), bounds.base64, bounds.side);
  if (!scaled) return takeOut(draft, block, 'it could not be decoded, or made small enough', save);
  draft.replaceBlock(block, (value) => [{ ...value, ...scaled }]);
}

/** Media that looks sound, but that the error can only be about. */
function accusedBy(recorded: RecordedError, session: Session, all: Block[]): Block[] {
  const complaint = complaintOf(recorded);
  if (complaint !== 'unreadable' && complaint !== 'unclear') return [];
  const untried = untriedMedia(session, recorded.line).filter((block) => all.includes(block));
  // With nothing new, it is the model that has changed.
  return untried.length || complaint === 'unreadable' ? untried : all;
}

/** Weighs the faults that the bytes show against what the recorded errors say of this type of media. */
export async function mediaProblems(
  session: Session,
  { recorded, saveMedia }: Context,
  type: MediaType,
  faultsOf: (all: Block[], errors: RecordedError[]) => Problem[] | Promise<Problem[]>,
): Promise<Problem[]> {
  const all = session.blocks.filter((block) => block.type === type);
  if (!all.length) return [];
  const errors = recorded.filter((other) => namesMedia(other, type));
  const refused = (message: string, reason: string) => (block: Block) =>
    error(block.line, message, takingOut(block, reason, saveMedia));
  if (errors.some((other) => complaintOf(other) === 'unsupported'))
    return all.map(refused(`the recorded error says that the model takes no ${type}s`, `this model takes no ${type}s`));

  let problems = await faultsOf(all, errors);
  const last = errors.at(-1);
  if (last && !problems.some(({ severity }) => severity === 'error'))
    problems = accusedBy(last, session, all).map(
      refused(`the recorded error says that the API refuses this ${type}`, 'the API refused it'),
    );
  if (!problems.length) return problems;
  // While such an error is recorded, even one that has passed, 2.1.358 leaves the media out.
  const answered = session.lines
    .flatMap((line) => (line.apiError === undefined ? [] : errorAt(line)))
    .filter((other) => other.subject === 'media' && namesMedia(other, type));
  return problems.map((problem) =>
    problem.repair ? { ...problem, repair: answering([...errors, ...answered], problem.repair) } : problem,
  );
}
