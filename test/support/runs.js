/** FUZZ=50 runs fifty times as many cases, from a fresh seed. */
export const runs = (numRuns) =>
  process.env.FUZZ ? { numRuns: numRuns * process.env.FUZZ } : { numRuns, seed: 20270102 };
