import type { Carried } from '../../api.ts';
import { isShortened } from '../../edits/trim/shortened.ts';
import { accountOf } from '../../engine/account.ts';
import { kindOf } from '../../session/context/kinds.ts';
import { groupBy } from '../../session/groups.ts';
import { asString, isObject, type JsonObject } from '../../session/json.ts';
import { API } from '../../session/limits.ts';
import { isMedia } from '../../session/record/api-blocks.ts';
import type { Line } from '../../session/record/line.ts';
import { isBriefing, originOf } from '../../session/record/origin.ts';
import { contentOf } from '../../session/record/record.ts';
import type { Session } from '../../session/resume/session.ts';
import type { Artifact } from '../chat/artifacts.ts';
import { byMessage } from './earlier-import.ts';
import { contentKey } from './file-pieces.ts';
import type { Rendered } from './records.ts';
import type { Piece } from './render.ts';
import type { Tally } from './tally.ts';

const COUNTED: Partial<Record<NonNullable<Piece['what']>, keyof Carried>> = {
  'tool call': 'toolCalls',
  'thinking block': 'thinking',
  attachment: 'attachments',
  image: 'images',
  PDF: 'documents',
};

export interface Reasons {
  /** For what gave way to the budget. */
  shortened: string;
  /** For an image or a PDF that a repair took out. */
  refused: string;
}

const keyOf = (block: JsonObject) => contentKey(block) || JSON.stringify(block);

/** The pieces of a message that its sent lines hold. With `isWhole`, only a repair of its files can have changed them. */
function sentAmong(pieces: readonly Piece[], lines: readonly Line[], isWhole: boolean): Set<Piece> {
  if (!lines.length) return new Set();
  const hasThinking = () => lines.some((line) => line.blocks.some((block) => kindOf(block) === 'thinking'));
  const isSure = ({ name, what }: Piece) =>
    isWhole && name === undefined && (what !== 'thinking block' || hasThinking());
  const sent = new Set(pieces.filter(isSure));
  if (sent.size === pieces.length) return sent;
  const blocks = lines.flatMap((line) => contentOf(line.peek()).filter(isObject));
  const spare = groupBy(blocks, keyOf);
  for (const piece of pieces.toReversed()) if (spare.get(keyOf(piece.block))?.pop()) sent.add(piece);
  // An image that was scaled has other bytes. It has its old place, unless blocks were taken out.
  const scaled = new Set([...spare.values()].flat().filter(isMedia));
  const changed = pieces.flatMap((piece, at) => (isMedia(piece.block) && !sent.has(piece) ? { piece, at } : []));
  for (const { piece, at } of changed.reverse()) {
    const block = blocks.length === pieces.length ? blocks[at] : [...scaled].at(-1);
    if (block && scaled.delete(block)) sent.add(piece);
  }
  return sent;
}

/** What a resume of the finished session sends of the chat. All that it does not send goes on the tally. */
export function carriedBy(
  session: Session,
  { rendered, artifacts }: { rendered: readonly Rendered[]; artifacts: readonly Artifact[] },
  reasons: Reasons,
  tally: Tally,
): Carried {
  const account = accountOf(session);
  const live = session.sent.filter((line) => account.fateOf(line) === 'sent');
  const [sentLines, written] = [byMessage(live), byMessage(session.lines.filter((line) => !line.copyOf))];
  const carried = {
    messages: 0,
    toolCalls: 0,
    artifacts: 0,
    attachments: 0,
    images: 0,
    documents: 0,
    citations: 0,
    thinking: 0,
  };
  const sentCalls = new Set<JsonObject | undefined>();
  let surplusImages = session.blocks.filter(({ type }) => type === 'image').length - API.images;

  for (const { message, parts } of rendered) {
    const lines = sentLines.get(message.uuid) ?? [];
    const isWhole = lines.length >= (written.get(message.uuid)?.length ?? 1) && !lines.some(isShortened);
    const pieces = parts.flatMap((part) => part.pieces);
    const sent = sentAmong(pieces, lines, isWhole);
    if (lines.length) carried.messages++;
    else tally.leave('message', reasons.shortened);
    for (const piece of pieces) {
      const { what, name, call, citations = 0 } = piece;
      if (!what) continue;
      if (!sent.has(piece)) {
        const reason = isWhole && isMedia(piece.block) ? reasons.refused : reasons.shortened;
        if (what !== 'text' || lines.length) tally.leave(what, reason, name);
        tally.leave('citation', reason, undefined, citations);
      } else if (what === 'image' && surplusImages-- > 0)
        tally.leave(what, `the client sends only the last ${API.images}; it stays in the session`, name);
      else {
        const kind = COUNTED[what];
        if (kind) carried[kind]++;
        carried.citations += citations;
        sentCalls.add(call);
      }
    }
  }
  for (const { name, calls } of artifacts) {
    if (calls.every((call) => sentCalls.has(call))) carried.artifacts++;
    else tally.leave('artifact', reasons.shortened, name);
  }
  const briefings = live
    .filter((line) => isBriefing(line) && !isShortened(line))
    .map((line) => originOf(line)?.briefing);
  for (const line of session.lines.filter((each) => !each.copyOf && isBriefing(each))) {
    const { briefing, project } = originOf(line) ?? {};
    if (!briefings.includes(briefing))
      tally.leave(briefing === 'project' ? 'project text' : 'file list', reasons.shortened, asString(project));
  }
  return carried;
}
