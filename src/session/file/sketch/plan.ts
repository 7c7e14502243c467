/** What a sketch makes of a JSON value. */
export interface Plan {
  /** What becomes of a string: itself, itself as one of few, an `UnreadText`, or an empty one. */
  text: 'kept' | 'repeated' | 'weighed' | 'emptied';
  /** For the members of an object. Null leaves one out. */
  fields: Map<string, Plan | null>;
  /** For its other members. */
  others: Plan | null;
  items: Plan;
}

interface Exceptions extends Partial<Omit<Plan, 'fields'>> {
  fields?: Record<string, Plan | null>;
}

/** What is not named holds at every depth. */
function uniform(text: Plan['text']): Plan {
  const all = { text, fields: new Map(), others: null, items: undefined as unknown } as Plan;
  return Object.assign(all, { others: all, items: all });
}

export const KEPT = uniform('kept');
export const REPEATED = uniform('repeated');
export const WEIGHED = uniform('weighed');
/** Shows only what kind of value it is. */
export const EMPTIED = Object.assign(uniform('emptied'), { others: null });

/** Keeps all that is not named. */
export const planOf = ({ text = 'kept', fields = {}, others = KEPT, items = KEPT }: Exceptions): Plan => ({
  text,
  fields: new Map(Object.entries(fields)),
  others,
  items,
});

export const each = (keys: string, plan: Plan | null) => Object.fromEntries(keys.split(' ').map((key) => [key, plan]));
