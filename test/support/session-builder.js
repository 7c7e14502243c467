import { createHash } from 'node:crypto';
import zlib from 'node:zlib';

export function uuid(seed) {
  const hex = createHash('md5').update(String(seed)).digest('hex');
  return hex.replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12})$/, '$1-$2-4$3-a$4-$5');
}

export const text = (words) => ({ type: 'text', text: words });
export const thought = (fields) => ({
  type: 'thinking',
  thinking: 'Let me see.',
  signature: 'U2lnbmVk'.repeat(8),
  ...fields,
});
export const media = (bytes, type = 'image/png') => ({
  type: type.startsWith('image/') ? 'image' : 'document',
  source: { type: 'base64', media_type: type, data: Buffer.from(bytes).toString('base64') },
});

/** A black greyscale PNG. At level 0 it weighs a byte a pixel. */
export function png(width, height, level = 9) {
  const u32 = (value) => Buffer.from(Uint32Array.of(value).buffer).reverse();
  const section = (name, ...data) => {
    const body = Buffer.concat([Buffer.from(name), ...data]);
    return [u32(body.length - 4), body, u32(zlib.crc32(body))];
  };
  return Buffer.concat([
    Buffer.from('\x89PNG\r\n\x1a\n', 'latin1'),
    ...section('IHDR', u32(width), u32(height), Buffer.of(8, 0, 0, 0, 0)),
    ...section('IDAT', zlib.deflateSync(Buffer.alloc((width + 1) * height), { level })),
    ...section('IEND'),
  ]);
}

export const pdf = (pages = 1, trailer = '') =>
  Buffer.from(`%PDF-1.4\n1 0 obj <</Type /Pages /Count ${pages}>> endobj\ntrailer <<${trailer}>>\n%%EOF\n`);

/** Tags such as `say-007` mark each piece of conversation, so that a request shows what reached the model. */
export const tagsIn = (value) => [...new Set(JSON.stringify(value).match(/say-\d+/g))];

/** Writes sessions as the client does. `expected` lists the tags that a whole resume sends, in order. */
export class SessionBuilder {
  lines = [];
  expected = [];
  tip = null;
  #serial = 0;
  #tags = 0;

  constructor(seed, stamp = {}) {
    this.id = uuid(seed);
    this.stamp = {
      entrypoint: 'cli',
      cwd: '/srv/garden',
      sessionId: this.id,
      version: '2.1.114',
      slug: 'tidy-garden-plan',
      ...stamp,
    };
  }

  newId = () => uuid(`${this.id}/${++this.#serial}`);

  tag() {
    this.expected.push(`say-${String(++this.#tags).padStart(3, '0')}`);
    return this.expected.at(-1);
  }

  link(fields) {
    const timestamp = new Date(Date.UTC(2026, 2, 1) + this.#serial * 30_000).toISOString();
    const line = { parentUuid: this.tip, isSidechain: false, ...fields, uuid: this.newId(), timestamp, ...this.stamp };
    this.lines.push(line);
    this.tip = line.uuid;
    return line;
  }

  meta(type, fields) {
    this.lines.push({ type, ...fields, sessionId: this.id });
  }

  ask(content = `Prompt ${this.tag()}`, fields) {
    return this.link({ type: 'user', message: { role: 'user', content }, ...fields });
  }

  /** One line for each block. */
  reply(blocks = [text(`Reply ${this.tag()}`)], fields = {}) {
    const head = { id: `msg_${this.newId().slice(-12)}`, role: 'assistant', model: 'claude-sonnet-4-6' };
    const usage = () => ({ input_tokens: 800, output_tokens: 20 });
    return blocks.map((block) =>
      this.link({ type: 'assistant', message: { ...head, content: [block], usage: usage(), ...fields } }),
    );
  }

  call = (fields) => ({
    type: 'tool_use',
    id: `toolu_${this.newId().slice(-12)}`,
    name: 'Read',
    input: { file_path: 'beds.txt' },
    ...fields,
  });

  answer(call, fields = {}, lineFields = {}) {
    const content = 'content' in fields ? fields.content : `Result ${this.tag()}`;
    return this.ask([{ type: 'tool_result', tool_use_id: call.id, ...fields, content }], lineFields);
  }

  turn() {
    return [this.ask(), ...this.reply()];
  }

  toolTurn(callFields, resultFields) {
    const call = this.call(callFields);
    return [this.ask(), ...this.reply([thought(), call]), this.answer(call, resultFields), ...this.reply()];
  }

  /** Each result hangs from its own call, so all but the last are side branches. */
  parallelTurn(output = () => ({})) {
    this.ask();
    const calls = [this.call(), this.call(), this.call()];
    const lines = this.reply([thought(), ...calls]).slice(1);
    const results = calls.map((call, at) =>
      this.answer(call, output(), { parentUuid: lines[at].uuid, sourceToolAssistantUUID: lines[at].uuid }),
    );
    return { lines, results, last: this.reply()[0] };
  }

  /** What `write` says is not expected to be sent. */
  unsent(write) {
    const before = [...this.expected];
    const result = write();
    this.expected = before;
    return result;
  }

  rewound() {
    const fork = this.tip;
    const lines = this.unsent(() => this.turn());
    this.tip = fork;
    return lines;
  }

  apiError(message) {
    const [line] = this.reply([text(message)], {
      id: this.newId(),
      model: '<synthetic>',
      usage: { input_tokens: 0, output_tokens: 0 },
    });
    return Object.assign(line, { isApiErrorMessage: true });
  }

  /** With `writeTail`, the lines that it writes are kept, and sent after the summary. */
  compact(writeTail) {
    this.expected = [];
    const from = this.lines.length;
    writeTail?.();
    const [tail, kept] = [this.lines.slice(from), this.expected.splice(0)];
    const compactMetadata = { trigger: 'auto', preTokens: 160_000 };
    const boundary = this.link({
      parentUuid: null,
      logicalParentUuid: this.tip,
      type: 'system',
      subtype: 'compact_boundary',
      compactMetadata,
    });
    const summary = this.ask(`Summary ${this.tag()}`, { isCompactSummary: true });
    this.expected.push(...kept);
    if (tail.length) {
      const uuids = tail.map((line) => line.uuid);
      compactMetadata.preservedSegment = { headUuid: uuids[0], anchorUuid: summary.uuid, tailUuid: uuids.at(-1) };
      compactMetadata.preservedMessages = { anchorUuid: summary.uuid, uuids, allUuids: [...uuids] };
    }
    return { boundary, summary, tail, compactMetadata };
  }

  /** Puts raw text, made from the line's JSON, in its place. The text brings its own line end. */
  spoil(line, change) {
    this.lines[this.lines.indexOf(line)] = change(JSON.stringify(line));
  }

  get bytes() {
    return Buffer.concat(
      this.lines.map((line) =>
        Buffer.from(typeof line === 'string' || Buffer.isBuffer(line) ? line : `${JSON.stringify(line)}\n`),
      ),
    );
  }
}

/** The numbers of the lines of `before` that `after` does not hold, byte for byte. */
export function linesChanged(before, after) {
  const linesOf = (bytes) => Buffer.from(bytes).toString('latin1').split('\n');
  const kept = new Set(linesOf(after));
  return linesOf(before).flatMap((line, at) => (line && !kept.has(line) ? at + 1 : []));
}
