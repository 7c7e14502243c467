// The build gives ink this in place of `yoga-layout`, whose top-level await cannot be bundled as CommonJS.

import { loadYoga } from 'yoga-layout/load';

const yoga = {};
export default yoga;

/** Has to finish before ink draws. */
export const loadLayoutEngine = async () => Object.assign(yoga, await loadYoga());
