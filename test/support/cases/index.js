import * as content from './content.js';
import * as structure from './structure.js';

export { HEALTHY } from './healthy.js';

const merged = (...tables) =>
  Object.fromEntries(
    tables.flatMap(Object.keys).map((check) => [check, Object.assign({}, ...tables.map((table) => table[check]))]),
  );

/** Damage that can stand anywhere in a session, by the check that finds it. */
export const FAULTS = merged(structure.FAULTS, content.FAULTS);

/** Cases that concern a whole file or its end, and so do not combine with others. */
export const ENDINGS = merged(structure.ENDINGS, content.ENDINGS);
