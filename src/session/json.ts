export type JsonObject = Record<string, unknown>;

export const isObject = (value: unknown): value is JsonObject =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

export const asObject = (value: unknown) => (isObject(value) ? value : undefined);
export const asString = (value: unknown) => (typeof value === 'string' ? value : undefined);
export const asArray = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

/** The parsed value, or undefined where the text is not JSON. */
export function tryParse(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** The object that a line holds. A failed parse is slow, so what cannot be one is not tried. */
export const parseRecord = (text: string) =>
  text.trimEnd().endsWith('}') && text.trimStart().startsWith('{') ? asObject(tryParse(text)) : undefined;

/** A deep copy with `change` applied to every string and key. */
export function mapStrings<T>(value: T, change: (text: string) => string): T {
  if (typeof value === 'string') return change(value) as T;
  if (Array.isArray(value)) return value.map((item) => mapStrings(item, change)) as T;
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [change(key), mapStrings(item, change)])) as T;
}

/** Every value at any depth, as text, without the keys. */
export const valuesIn = (value: unknown): string[] =>
  isObject(value) || Array.isArray(value) ? Object.values(value).flatMap(valuesIn) : [String(value ?? '')];
