import fs from 'node:fs';
import path from 'node:path';
import { chatOf } from '../test/support/chat-builder.js';
import { media, png, SessionBuilder, text, thought } from '../test/support/session-builder.js';

const CODE = '  12→\tconst beds = garden.filter((bed) => bed.name !== "north");\n';
const PROSE = 'The north bed needs compost before the beans go in, so turn it over first. ';
const CJK = '北の畝には、豆を植える前に堆肥を入れます。\n';
const filled = (filler, length) => filler.repeat(Math.ceil(length / filler.length));
/** Mostly short, with a long tail, as tool output is. */
const outputLength = (nth) => 300 * 2 ** ((nth * 7) % 8);

function codingTurn(s, nth, filler = CODE) {
  const [call, output] = [s.call(), filled(filler, outputLength(nth))];
  s.ask(filled(PROSE, 150));
  s.reply([thought({ thinking: filled(PROSE, 300) }), text(filled(PROSE, 200)), call]);
  s.answer(call, { content: output }, { toolUseResult: { file: { content: output } } });
  s.reply([text(filled(PROSE, 500))]);
}

const SCREENSHOT = media(png(900, 800, 0));

/** How each shape of session writes its nth turn. */
const SHAPES = {
  ordinary: (s, nth) => [nth % 80 === 79 && s.compact(), codingTurn(s, nth)],
  uncompacted: (s, nth) => codingTurn(s, nth),
  cjk: (s, nth) => codingTurn(s, nth, CJK),
  images: (s, nth) => [nth % 20 === 19 && s.compact(), s.ask([SCREENSHOT, text('Look.')]), s.reply()],
  shortLines(s) {
    s.stamp = {};
    s.turn();
  },
  oneLine: (s, _, bytes) => s.toolTurn({}, { content: filled(PROSE, bytes) }),
  faults: (s) => Object.assign(s.toolTurn({}, { uuid: 'x' })[0], { parentUuid: s.newId() }),
};

function writeParts(file, parts) {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  const fd = fs.openSync(file, 'w');
  for (const part of parts) fs.writeFileSync(fd, part);
  fs.closeSync(fd);
  return file;
}

function* sessionParts(seed, shape, bytes, isCut) {
  const s = new SessionBuilder(seed);
  for (let [nth, written] = [0, 0]; written < bytes; nth++) {
    SHAPES[shape](s, nth, bytes);
    const part = s.bytes;
    [s.lines, s.expected] = [[], []];
    written += part.length;
    yield part;
  }
  const [prompt] = s.turn();
  if (isCut) prompt.parentUuid = s.newId();
  yield s.bytes;
}

export const sessionFile = (file, shape, bytes, isCut = false) =>
  writeParts(file, sessionParts(file, shape, bytes, isCut));

export function configFolder(folder, count, bytesEach) {
  for (let nth = 0; nth < count; nth++)
    sessionFile(
      path.join(folder, 'projects', `-p${nth % 12}`, `${new SessionBuilder(nth).id}.jsonl`),
      'ordinary',
      bytesEach,
    );
  return folder;
}

/** A config folder with one project, that of the sessions' `cwd`. */
export function projectFolder(folder, count) {
  for (let nth = 0; nth < count; nth++)
    sessionFile(path.join(folder, 'projects/-srv-garden', `${new SessionBuilder(nth).id}.jsonl`), 'ordinary', 5000);
  return folder;
}

function chatJson(name, bytes) {
  const turns = [];
  for (let [nth, written] = [0, 0]; written < bytes; nth++) {
    const result = { type: 'tool_result', name: 'view', content: [text(filled(CODE, outputLength(nth)))] };
    turns.push(filled(PROSE, 150), [
      thought(),
      { type: 'tool_use', name: 'view', input: { path: 'beds.js' } },
      result,
      text(filled(PROSE, 700)),
    ]);
    written += outputLength(nth) * 1.1 + 1600;
  }
  return JSON.stringify(chatOf(name, turns));
}

export const chatFile = (file, bytes) => writeParts(file, [chatJson('One chat', bytes)]);

export function exportFile(file, bytes) {
  function* parts() {
    for (let nth = 0; nth < bytes / 370_000; nth++) yield (nth ? ',' : '[') + chatJson(`Chat ${nth}`, 370_000);
    yield ']';
  }
  return writeParts(file, parts());
}
