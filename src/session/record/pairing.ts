/** What pairing needs to know of a block. */
export interface Half {
  type: string;
  /** A call's id, or the id that a result answers. */
  id: string | undefined;
  name: string | undefined;
}

export interface Pair<T> {
  call: T;
  /** The index of the call's turn. */
  turn: number;
  results: { result: T; turn: number }[];
}

export interface Pairing<T> {
  pairs: Pair<T>[];
  /** The results with no call before them. */
  orphans: T[];
}

/** How far back a result that no id places looks for its call, so that thousands in one turn stay linear. */
const FARTHEST_CALL = 200;

/**
 * Gives each tool result to its call: the first unanswered one with its id, else the last, in the latest turn that used
 * the id. Where either side has no id, it is the nearest unanswered call of the same turn, by name if possible.
 */
export function pairCalls<T>(turns: Iterable<Iterable<T>>, halfOf: (block: T) => Half): Pairing<T> {
  const pairs: Pair<T>[] = [];
  const orphans: T[] = [];
  const byId = new Map<string, Pair<T>[]>();
  let turn = 0;
  for (const blocks of turns) {
    const open: Pair<T>[] = [];
    for (const block of blocks) {
      const { type, id, name } = halfOf(block);
      const namesakes = id ? byId.get(id) : undefined;
      if (type.endsWith('tool_use')) {
        const pair = { call: block, turn, results: [] };
        pairs.push(pair);
        open.push(pair);
        if (namesakes?.[0]?.turn === turn) namesakes.push(pair);
        else if (id) byId.set(id, [pair]);
      } else if (type.endsWith('tool_result')) {
        while (namesakes && namesakes.length > 1 && namesakes[0]?.results.length) namesakes.shift();
        let pair = namesakes?.[0];
        if (!pair) {
          while (open.at(-1)?.results.length) open.pop();
          const free = open
            .slice(-FARTHEST_CALL)
            .filter(({ call, results }) => !results.length && !(id && halfOf(call).id));
          pair = free.findLast(({ call }) => halfOf(call).name === name) ?? free.at(-1);
        }
        if (!pair) orphans.push(block);
        else if (pair.results.length) pair.results.push({ result: block, turn });
        // Most calls have one result, and a literal takes a fraction of the room of a list that has been pushed to.
        else pair.results = [{ result: block, turn }];
      }
    }
    turn++;
  }
  return { pairs, orphans };
}
