// Edits to the text of valid JSON that leave every other byte as it is. `remove` is the exact inverse of `append`.

export type JsonPath = readonly (string | number)[];

export interface Member {
  key: string | number;
  /** Of a member, where its key starts. */
  start: number;
  /** Where its value starts. */
  open: number;
  end: number;
  children: Member[];
}

const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"(\s*:)?|[{}[\]]|[^\s"{}[\],]+/g;

export function spanAt(text: string, path: JsonPath): Member {
  const top: Member = { key: '', start: 0, open: 0, end: text.length, children: [] };
  const holders = [top];
  let member: { key: string; start: number } | undefined;
  for (const { 0: token, 1: colon, index } of text.matchAll(TOKEN)) {
    const holder = holders.at(-1) as Member;
    if (colon) member = { key: JSON.parse(token.slice(0, -1)), start: index };
    else if (token === '}' || token === ']') (holders.pop() as Member).end = index + 1;
    else {
      const place = member ?? { key: holder.children.length, start: index };
      const span = { ...place, open: index, end: index + token.length, children: [] };
      holder.children.push(span);
      if (token === '{' || token === '[') holders.push(span);
      member = undefined;
    }
  }
  // Of two members with one key, the last counts.
  return [0, ...path].reduce(
    (span: Member, key) => span.children.findLast((child) => child.key === key) as Member,
    top,
  );
}

/** Adds a last item to the array at `path`, or with `key` a last member to the object, in the text's own layout. */
export function append(text: string, path: JsonPath, value: unknown, key?: string): string {
  const { open, end, children } = spanAt(text, path);
  const isCompact = !text.trim().includes('\n') && /\w/.test(text);
  const unit = isCompact ? '' : (/^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ');
  const breakAt = (depth: number) => (unit ? (text.includes('\r\n') ? '\r\n' : '\n') + unit.repeat(depth) : '');
  const label = key === undefined ? '' : `${JSON.stringify(key)}:${unit && ' '}`;
  const item = `\n${label}${JSON.stringify(value, null, unit)}`.replaceAll('\n', breakAt(path.length + 1));
  const last = children.at(-1);
  return last
    ? `${text.slice(0, last.end)},${item}${text.slice(last.end)}`
    : text.slice(0, open + 1) + item + breakAt(path.length) + text.slice(end - 1);
}

export function remove(text: string, path: JsonPath): string {
  const { open, end, children } = spanAt(text, path.slice(0, -1));
  const at = children.findLastIndex(({ key }) => key === path.at(-1));
  const [before, gone, after] = [children[at - 1], children[at] as Member, children[at + 1]];
  const [from, to] = before ? [before.end, gone.end] : after ? [gone.start, after.start] : [open + 1, end - 1];
  return text.slice(0, from) + text.slice(to);
}

/** Where the next quote stands that is not escaped, or the end of the text. */
export function nextQuote(text: string, from: number): number {
  for (let at = text.indexOf('"', from); at >= 0; at = text.indexOf('"', at + 1)) {
    let slashes = 0;
    while (text.charCodeAt(at - 1 - slashes) === 0x5c) slashes++;
    if (!(slashes & 1)) return at;
  }
  return text.length;
}
