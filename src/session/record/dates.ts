const EPOCH_SECONDS_END = 1e11;

/** Milliseconds from a date as exports spell it; undefined where it is none. A date with no zone is UTC. */
export function timeOf(value: unknown): number | undefined {
  if (typeof value !== 'string' && typeof value !== 'number') return undefined;
  const text = String(value).trim();
  const epoch = /^\d+(\.\d+)?$/.test(text) ? Number(text) : undefined;
  const zoned = /(Z|UTC|GMT|\d:\d\d(\.\d+)? ?[+-]\d\d:?(\d\d)?)$/i.test(text)
    ? text
    : `${text}${/\dT\d/.test(text) ? 'Z' : ' UTC'}`;
  const time = new Date(epoch === undefined ? zoned : epoch < EPOCH_SECONDS_END ? epoch * 1000 : epoch).getTime();
  return Number.isNaN(time) ? undefined : time;
}
