import { asArray, asObject, type JsonObject } from '../json.ts';

type Visit = (id: string, holder: JsonObject | unknown[], key: string | number) => void;

const COMMON_FIELDS = ['logicalParentUuid', 'sourceToolAssistantUUID'];
const METADATA_FIELDS = ['leafUuid', 'messageId', 'snapshotMessageId', 'promptUuid', 'lastRowUuid'];

function visitFields(holder: JsonObject | undefined, keys: readonly string[], visit: Visit) {
  if (!holder) return;
  for (const key of keys) {
    const id = holder[key];
    if (typeof id === 'string') visit(id, holder, key);
  }
}

function visitList(value: unknown, visit: Visit) {
  const list = asArray(value);
  for (const [index, id] of list.entries()) if (typeof id === 'string') visit(id, list, index);
}

/** Visits every field but `parentUuid` that names another line of the same file. */
export function eachReference(record: JsonObject, visit: Visit): void {
  if (record.sourceToolAssistantUUID || record.logicalParentUuid) visitFields(record, COMMON_FIELDS, visit);
  if (record.parentUuid === undefined) {
    visitFields(record, METADATA_FIELDS, visit);
    visitFields(asObject(record.snapshot), ['messageId'], visit);
  }
  if (record.summarizedTurnPromptUuids) visitList(record.summarizedTurnPromptUuids, visit);
  if (!record.compactMetadata) return;
  const { segment, list } = keptFields(record);
  visitFields(segment, ['headUuid', 'anchorUuid', 'tailUuid'], visit);
  visitFields(list, ['anchorUuid'], visit);
  visitList(list?.uuids, visit);
  visitList(list?.allUuids, visit);
}

/** The two ways in which a boundary names its kept tail. 2.1.114 reads only the segment; later clients prefer the list. */
export function keptFields(boundary: JsonObject) {
  const metadata = asObject(boundary.compactMetadata);
  return { segment: asObject(metadata?.preservedSegment), list: asObject(metadata?.preservedMessages) };
}

/** Makes a boundary keep exactly `ids`, in both of its forms. */
export function setKept(boundary: JsonObject, anchorUuid: string, ids: string[]): void {
  const metadata = asObject(boundary.compactMetadata) ?? {};
  const { segment, list } = keptFields(boundary);
  if (!ids.length) {
    delete metadata.preservedSegment;
    delete metadata.preservedMessages;
    return;
  }
  metadata.preservedSegment = { ...segment, headUuid: ids[0], anchorUuid, tailUuid: ids.at(-1) };
  if (list) metadata.preservedMessages = { ...list, anchorUuid, uuids: ids, allUuids: ids };
}
