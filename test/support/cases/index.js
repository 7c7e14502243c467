import * as content from './content.js';
import * as structure from './structure.js';

export { HEALTHY } from './healthy.js';

/** Damage that can stand anywhere in a session, by the check that finds it. */
export const FAULTS = { ...structure.FAULTS, ...content.FAULTS };

/** Cases that concern a whole file or its end, and so do not combine with others. */
export const ENDINGS = { ...structure.ENDINGS, ...content.ENDINGS };
