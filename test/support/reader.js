// A plain reading of a session, with none of cdce's code. `npm run test:client` holds it to the real clients.

function parse(line) {
  try {
    return [JSON.parse(line) ?? {}];
  } catch {
    return [];
  }
}

const blocksOf = ({ message: { content } }) =>
  typeof content === 'string' ? [{ type: 'text', text: content }] : content;
const isLink = ({ uuid, type }) => uuid && ['user', 'assistant', 'system', 'attachment', 'progress'].includes(type);

/** The records that a resume sends, in order. */
export function sentRecords(bytes) {
  const records = String(Buffer.from(bytes)).split('\n').flatMap(parse);
  const links = new Map(records.filter(isLink).map((record) => [record.uuid, record]));
  const parents = new Map([...links.values()].map((record) => [record, links.get(record.parentUuid)]));
  const isBoundary = ({ subtype }) => subtype === 'compact_boundary';
  const above = (leaf, stop) => {
    const chain = new Set();
    for (let record = leaf; record && !chain.has(record); record = parents.get(record)) {
      chain.add(record);
      if (record === stop || isBoundary(record)) break;
    }
    return [...chain].reverse();
  };

  const boundary = records.findLast(isBoundary);
  const segment = boundary?.compactMetadata?.preservedSegment;
  const [head, anchor, tail] = ['headUuid', 'anchorUuid', 'tailUuid'].map((key) => links.get(segment?.[key]));
  if (anchor && head && above(tail, head)[0] === head) {
    for (const [record, parent] of parents) if (parent === anchor) parents.set(record, tail);
    parents.set(head, anchor);
  }

  const isAgent = [...links.values()].every(({ isSidechain }) => isSidechain);
  let last = records.findLast(
    (record) => isLink(record) && record.type !== 'progress' && (isAgent || !record.isSidechain),
  );
  const pointed = links.get(
    records.findLast((record) => record === boundary || record.type === 'last-prompt')?.leafUuid,
  );
  // A line can stand before its parent.
  const childOf = (record) =>
    [...links.values()].findLast((other) => parents.get(other) === record && other.timestamp > record.timestamp);
  if (last === anchor && parents.get(head) === anchor) last = tail;
  while (last && childOf(last)) last = childOf(last);
  const isDropped = boundary && above(pointed)[0] !== boundary;
  const path = above(pointed && !isDropped && !above(last).includes(pointed) ? pointed : last);

  // Parallel calls fork the tree, and the lines beside the path follow their reply.
  const replyOf = (record) =>
    (record.type === 'user' && blocksOf(record)?.[0]?.tool_use_id ? parents.get(record) : record)?.message?.id;
  const beside = [...links.values()].filter(
    (record) =>
      record.message &&
      !path.includes(record) &&
      records.indexOf(record) > records.indexOf(path[0] === boundary ? boundary : undefined),
  );
  return path.flatMap((record) => {
    const id = record.type === 'assistant' && record.message?.id;
    const isLast = id && path.findLast((other) => other.message?.id === id) === record;
    const others = isLast ? beside.filter((other) => replyOf(other) === id) : [];
    return [record, ...others.toSorted((a, b) => a.type.localeCompare(b.type))];
  });
}

/** The blocks of each message that a resume sends. */
export const sentContent = (bytes) =>
  sentRecords(bytes)
    .filter(({ message, isApiErrorMessage }) => message && !isApiErrorMessage)
    .map(blocksOf);
