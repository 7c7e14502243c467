import { blockIn, type Draft } from '../../engine/draft.ts';
import type { Problem, Repair } from '../../engine/step.ts';
import { replacing } from '../../engine/step.ts';
import { asObject, isObject } from '../../session/json.ts';
import { textBlock } from '../../session/record/api-blocks.ts';
import type { Block } from '../../session/record/block.ts';
import type { Line } from '../../session/record/line.ts';
import { contentOf, messageOf, usageOf } from '../../session/record/record.ts';
import type { Session } from '../../session/resume/session.ts';
import { plainText } from '../../session/text/readable.ts';
import { count } from '../../session/text/words.ts';
import { type Check, error, note } from '../check.ts';

const CRASH = 'client 2.1.114 fails to resume';

function blocksFrom(value: unknown): unknown[] {
  if (Array.isArray(value)) return value;
  if (isObject(value) && typeof value.type === 'string') return [value];
  const text = plainText(value);
  return text.trim() ? [textBlock(text)] : [];
}

const removal = (line: Line): Repair => ({ action: 'remove the empty record', apply: (draft) => draft.remove(line) });

function rebuildMessage(line: Line): Repair {
  const record = line.peek();
  const content = blocksFrom(isObject(record.message) ? record.message.content : (record.message ?? record.content));
  if (!content.length) return removal(line);
  const message = { ...asObject(record.message), role: line.type, content };
  return {
    action: 'keep its content as blocks',
    apply: (draft) =>
      draft.update(line, (next) => Object.assign(next, { message: { ...message, ...messageOf(next), content } })),
  };
}

function notABlock(block: Block): Problem {
  const value = blockIn(contentOf(block.line.peek()), block);
  const text = plainText(value);
  const repair = replacing(block, text.trim() ? 'keep it as text' : 'remove it', () =>
    text.trim() ? [textBlock(text)] : [],
  );
  return error(
    block.line,
    `content holds ${value === null ? 'null' : 'a value with no type'} where a block belongs; ${CRASH}`,
    repair,
  );
}

/** The next line usually still names the lost uuid. */
function giveUuid(draft: Draft, line: Line, at: number) {
  const { lines } = draft.session;
  let after = at + 1;
  while (lines[after]?.isLink === false) after++;
  const next = lines[after];
  const lost = next?.parent && !draft.session.byUuid.has(next.parent) ? next.parent : undefined;
  draft.set(line, { uuid: lost ?? draft.newUuid('unnamed', line.number) });
}

const isNoBlock = (block: Block): boolean => !block.type || block.items.some(isNoBlock);

function* problemsAt(session: Session, line: Line, at: number): Generator<Problem> {
  const { shapeFault } = line;
  const isSent = session.nodeOf(line)?.isSent;
  if (shapeFault === 'no-message')
    yield error(line, `the ${line.type} record has no message; ${CRASH}`, rebuildMessage(line));
  if (shapeFault === 'no-uuid')
    yield error(line, 'the message has no uuid, so no chain leads to it', {
      action: 'give it one',
      apply: (draft) => giveUuid(draft, line, at),
    });
  if (shapeFault === 'content' && isSent)
    yield error(line, `the ${line.type}'s content is not a list of blocks; ${CRASH}`, rebuildMessage(line));
  if (shapeFault === 'no-attachment' && isSent)
    yield error(line, `the attachment record holds no attachment; ${CRASH}`, removal(line));
  for (const block of line.blocks)
    yield* [block, ...(isSent ? block.items : [])].filter(({ type }) => !type).map(notABlock);
}

function* harmless({ sent }: Session): Generator<Problem> {
  const unmetered = sent.filter((line) => line.shapeFault === 'usage' && line.messageId);
  if (unmetered.length) {
    yield note(
      unmetered[0],
      `${count(unmetered.length, 'reply line')} with no token usage, which some clients are reported to crash on`,
      {
        action: 'fill in zeros',
        apply: (draft) =>
          unmetered.map((line) =>
            draft.update(line, (record) => {
              const message = messageOf(record);
              message.usage = { ...usageOf(0), ...asObject(message.usage), input_tokens: 0 };
            }),
          ),
      },
    );
  }
  const undrawable = sent.filter((line) => line.shapeFault === 'display');
  if (undrawable.length) {
    yield note(
      undrawable[0],
      `${count(undrawable.length, 'Edit result')} with no original text, which some clients are reported to crash on`,
      {
        action: 'drop the copy kept for display',
        apply: (draft) => undrawable.map((line) => draft.set(line, { toolUseResult: undefined })),
      },
    );
  }
}

export const recordShape: Check = {
  id: 'record-shape',
  phase: 'records',
  summary: 'Each message has a uuid, a `message`, and content of the right shape.',
  cause:
    'A converter, a gateway or a hand edit left a record with no `message` or uuid, null or string content in a reply, a null block, or an empty attachment. Missing `usage` and Edit results with no original text are notes.',
  repair:
    'Wraps what is there in proper blocks, and removes a record that holds nothing. `--only record-shape` also repairs what the notes name.',
  clients:
    '2.1.114 crashes or fails to resume, even where the record is on an abandoned branch. 2.1.358 goes on without it.',
  errors:
    /Failed to resume|Cannot read propert(y|ies) of (null|undefined)|(null|undefined) is not an object|TypeError|is not a function/i,
  *find(session) {
    for (const [at, line] of session.lines.entries()) {
      if (line.shapeFault || line.blocks.some(isNoBlock)) yield* problemsAt(session, line, at);
    }
    yield* harmless(session);
  },
};
