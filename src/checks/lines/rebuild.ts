import type { Piece } from '../../session/file/salvage/piece.ts';
import { addTo } from '../../session/groups.ts';
import { asObject, asString, isObject, type JsonObject } from '../../session/json.ts';
import { isCall, isResult } from '../../session/record/api-blocks.ts';
import { deriveUuid } from '../../session/record/ids.ts';
import { Line } from '../../session/record/line.ts';
import { envelopeOf, messageOf } from '../../session/record/record.ts';
import type { Session } from '../../session/resume/session.ts';
import { phrasesOf } from '../../session/text/substance.ts';
import { contentFrom, hasWords, roleOf, type Torn } from './torn-message.ts';

/** Clients link straight through a progress line, and neither show nor send it. */
const STAND_IN = { type: 'progress', data: { type: 'torn_record' } };
/** Clients pass over a type that they do not know. */
export const SCRAP_TYPE = 'cdce-scrap';

/** The whole links on either side of a piece. */
export interface Surroundings {
  before: Line | undefined;
  after: Line | undefined;
  /** The parent that the next piece names, where that is torn too. */
  follows?: string | undefined;
}

/** Turns what was salvaged into lines. */
export class Rebuilder {
  /** Every whole link of the file, those salvaged too, by uuid and by parent. */
  readonly #byUuid = new Map<unknown, Line>();
  readonly #byParent = new Map<unknown, Line[]>();
  readonly #taken = new Set<unknown>();
  #missing: string[] | undefined;

  constructor(
    readonly session: Session,
    salvaged: readonly Line[],
    pieces: readonly Piece[],
  ) {
    for (const line of [...session.lines, ...salvaged]) {
      if (!line.isLink) continue;
      this.#byUuid.set(line.uuid, line);
      addTo(this.#byParent, line.parent, line);
    }
    for (const piece of pieces) if (piece.kind === 'torn') this.#taken.add(piece.record.uuid);
  }

  /** Whether the same bytes stand in a whole line, as when a write was tried again. */
  isWrittenAgain(piece: Piece, { before, after }: Surroundings): boolean {
    const { uuid, parentUuid } = piece.kind === 'torn' ? piece.record : {};
    const twin = typeof uuid === 'string' ? this.#byUuid.get(uuid)?.text : undefined;
    if (twin && phrasesOf(piece.raw).every((phrase) => twin.includes(phrase))) return true;
    const raw = piece.raw.replace(/^[\s\ufffd]+|[\s\ufffd]+$/g, '');
    return [before, after, ...(this.#byParent.get(parentUuid)?.slice(0, 50) ?? [])].some((line) =>
      line?.text.includes(raw),
    );
  }

  /** The records for a piece and what was found of its rest: a link of the chain, and any words that are not in that. */
  recordsOf([first, ...rest]: readonly [Piece, ...Piece[]], around: Surroundings): JsonObject[] {
    const { before, after } = around;
    const lost = this.#lostId([first, ...rest], around);
    const torn: Torn = first.kind === 'torn' ? first : wordsAsMessage(first.raw, lost ? before : undefined);
    const fields: JsonObject = merged([...tornRecords(rest), torn.record]);
    const parent = this.#byUuid.get(fields.parentUuid) ?? before;
    const link = this.#byUuid.has(fields.uuid ?? '')
      ? undefined
      : this.#linkOf(torn, rest, fields, { before: parent, after });
    const raw = [first, ...rest].map((piece) => piece.raw).join('\n');
    const kept = link && JSON.stringify({ ...fields, ...link });
    const isKept = kept ? phrasesOf(raw).every((phrase) => kept.includes(phrase)) : !hasWords(raw);
    const scrap = isKept ? [] : [{ type: SCRAP_TYPE, text: raw }];

    // Even with nothing to read, its start says where it hung, which is better than any guess.
    const uuid = asString(fields.uuid) ?? lost;
    const stands =
      link ??
      (uuid && !this.#byUuid.has(uuid) && (uuid === lost || this.#byParent.has(uuid)) && asString(fields.parentUuid)
        ? STAND_IN
        : undefined);
    if (!stands) return scrap;
    this.#taken.add(uuid);
    const envelope = envelopeOf((before ?? after)?.peek() ?? {});
    const own = link ? fields : { parentUuid: fields.parentUuid };
    return [
      { parentUuid: fields.parentUuid, ...envelope, ...own, ...stands, uuid: uuid ?? deriveUuid('torn', raw) },
      ...scrap,
    ];
  }

  /** The uuid of a record that has lost it: one that other lines name, and that starts as its own did or that the next line follows. */
  #lostId(pieces: readonly Piece[], { after, follows }: Surroundings): string | undefined {
    const isLost = (id: string | null | undefined): id is string =>
      Boolean(id) && !this.#byUuid.has(id) && !this.#taken.has(id);
    const start = /"uuid":"([\w-]{4,})$/.exec(pieces.at(-1)?.raw.slice(-60) ?? '')?.[1];
    this.#missing ??= this.session.lines.flatMap(({ parent, references }) => [parent, ...references].filter(isLost));
    const named = start && this.#missing.find((id) => id.startsWith(start));
    return [named, follows ?? (after?.isBoundary ? asString(after.peek().logicalParentUuid) : after?.parent)].find(
      isLost,
    );
  }

  /** What makes the fields a message, a boundary or another link. */
  #linkOf(
    torn: Torn,
    rest: readonly Piece[],
    fields: JsonObject,
    { before, after }: Surroundings,
  ): JsonObject | undefined {
    if (fields.subtype === 'compact_boundary' || asString(fields.logicalParentUuid) || fields.compactMetadata)
      return { parentUuid: null, type: 'system', subtype: 'compact_boundary' };
    const role = roleOf(fields);
    if (!role) {
      if (isObject(fields.attachment) && fields.attachment.type) return { type: 'attachment' };
      return fields.type === 'system' && (fields.subtype !== 'local_command' || fields.content)
        ? { type: 'system' }
        : undefined;
    }
    const content = contentFrom(torn, rest);
    const isSummary =
      role === 'user' &&
      (fields.isCompactSummary === true || (before?.isBoundary && !fields.isMeta) || this.#isAnchor(fields, before));
    // A compaction that the file ends in never finished, and half a summary must not stand for the history.
    if (!content.length || (isSummary && !after && torn.cutAt)) return undefined;
    for (const block of typeof content === 'string' ? [] : content.filter(isObject)) {
      if (block.type === 'tool_result') block.tool_use_id ??= this.#callBefore(fields, before);
      if (block.type === 'tool_use') block.id ??= after?.blocks.find(isResult)?.id;
    }
    const message: JsonObject = {
      role,
      ...merged(tornRecords(rest).map(messageOf)),
      ...messageOf(torn.record),
      content,
    };
    // Without an id, the client would merge it with other replies.
    if (role === 'assistant')
      message.id ??=
        (after?.isReply ? after : before?.isReply ? before : undefined)?.messageId ??
        `msg_${deriveUuid('torn', torn.raw).slice(-12)}`;
    return { type: role, message, ...(isSummary && { isCompactSummary: true }) };
  }

  /** Attachments can stand between a boundary and its summary. */
  #isAnchor(fields: JsonObject, parent: Line | undefined): boolean {
    let above = parent;
    for (let steps = 0; above?.type === 'attachment' && steps < 50; steps++) above = this.#byUuid.get(above.parent);
    return above?.isBoundary === true && !fields.isMeta;
  }

  #callBefore(fields: JsonObject, before: Line | undefined): string | undefined {
    return (this.#byUuid.get(fields.sourceToolAssistantUUID) ?? before)?.blocks.findLast(isCall)?.id;
  }
}

/** Bare words are a message only where the chain has a gap for one, after `before`. */
function wordsAsMessage(raw: string, before: Line | undefined): Torn {
  const role = before?.isPrompt || before?.hasResult ? 'assistant' : 'user';
  const record = before && hasWords(raw) ? { message: { role, content: raw } } : {};
  return { kind: 'torn', raw, record, cutAt: undefined, lacksOpening: false };
}

const tornRecords = (pieces: readonly Piece[]) =>
  pieces.flatMap((piece) => (piece.kind === 'torn' ? [piece.record] : []));
const merged = (records: readonly JsonObject[]): JsonObject => Object.fromEntries(records.flatMap(Object.entries));

/** Each torn record with the pieces after it that can only be its rest. */
export function groupsOf(pieces: readonly Piece[]): [Piece, ...Piece[]][] {
  const groups: [Piece, ...Piece[]][] = [];
  const isOpen = (piece: Piece) =>
    piece.kind === 'scrap' || (piece.kind === 'torn' && piece.cutAt && !piece.record.uuid);
  for (const piece of pieces) {
    const group = groups.at(-1);
    const isRest =
      piece.kind === 'scrap' ||
      (piece.kind === 'torn' && !('parentUuid' in piece.record) && !piece.raw.startsWith('{'));
    const hasOwnWords =
      piece.kind === 'torn' && asObject(piece.record.message)?.content !== undefined && !piece.lacksOpening;
    const [first] = group ?? [];
    const clashes = hasOwnWords && first?.kind === 'torn' && asObject(first.record.message)?.content !== undefined;
    if (
      group &&
      isRest &&
      !clashes &&
      isOpen(group.at(-1) ?? piece) &&
      (first?.kind === 'torn' || piece.kind === 'scrap')
    )
      group.push(piece);
    else groups.push([piece]);
  }
  return groups;
}

export const lineOf = (piece: Piece, number: number) =>
  piece.kind === 'whole' ? Line.restored(piece.text, number, piece.record) : undefined;
