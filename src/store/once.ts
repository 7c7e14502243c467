/** Looks each key up once. */
export function once<Value>(lookUp: (key: string) => Value): (key: string) => Value {
  const known = new Map<string, Value>();
  return (key) => (known.has(key) ? known : known.set(key, lookUp(key))).get(key) as Value;
}
