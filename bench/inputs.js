import fs from 'node:fs';
import path from 'node:path';
import { chatOf } from '../test/support/chat-builder.js';
import { media, png, SessionBuilder, text, thought, uuid } from '../test/support/session-builder.js';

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
  shortLines(s, nth) {
    s.ask(`the ${s.tag()}`);
    s.reply([...(nth % 10 ? [] : [thought()]), text(nth % 10 ? 'Yes.' : PROSE)]);
  },
  longLines: (s, _, bytes) => s.toolTurn({}, { content: filled(PROSE, bytes / 5) }),
  branches: (s) => [s.rewound(), s.ask(PROSE), s.reply([thought(), text('Yes.')])],
  faults(s) {
    const lines = s.toolTurn({}, { uuid: 'x', content: PROSE });
    lines[0].parentUuid = s.newId();
    for (const line of lines) line.timestamp = '2026-03-01T00:00:00.000Z';
  },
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

export const sessionFile = (file, shape, bytes, isCut = false, seed = shape) =>
  writeParts(file, sessionParts(seed, shape, bytes, isCut));

/** A `projects` folder. With one project, it is that of the sessions' `cwd`. */
export function sessionFolder(folder, count, bytesEach, projects) {
  for (let nth = 0; nth < count; nth++) {
    const project = `-srv-garden${nth % projects || ''}`;
    sessionFile(path.join(folder, project, `${new SessionBuilder(nth).id}.jsonl`), 'ordinary', bytesEach, false, nth);
  }
  return folder;
}

const viewing = (length) => [
  { type: 'tool_use', name: 'view', input: { path: 'beds.js' } },
  { type: 'tool_result', name: 'view', content: [text(filled(CODE, length))] },
];

/** The nth prompt and reply of each shape of chat. */
const CHAT_SHAPES = {
  ordinary: (nth) => [filled(PROSE, 150), [thought(), ...viewing(outputLength(nth)), text(filled(PROSE, 700))]],
  shortMessages: (nth) => [`Bed ${nth}?`, 'Beans.'],
  longMessages: (_, bytes) => [filled(PROSE, bytes / 10), filled(CODE, bytes / 10)],
  retries: (nth) => [`Bed ${nth}?`, PROSE],
  calls: (_, bytes) => [PROSE, Array.from({ length: bytes / 250 }, () => viewing(100)).flat()],
};
const MESSAGE_BYTES = 200;

function chatJson(name, shape, bytes) {
  const turns = [];
  for (let [nth, written] = [0, 0]; written < bytes; nth++) {
    const pair = CHAT_SHAPES[shape](nth, bytes);
    turns.push(...pair);
    written += JSON.stringify(pair).length + 2 * MESSAGE_BYTES;
  }
  const chat = chatOf(name, turns);
  if (shape === 'retries')
    for (const reply of chat.chat_messages.filter(({ sender }) => sender === 'assistant'))
      chat.chat_messages.push({ ...reply, uuid: uuid(reply.uuid), created_at: '2026-01-01T00:00:00.000Z' });
  return JSON.stringify(chat);
}

export const chatFile = (file, shape, bytes) => writeParts(file, [chatJson('One chat', shape, bytes)]);

export function exportFile(file, count, bytesEach) {
  function* parts() {
    for (let nth = 0; nth < count; nth++) yield (nth ? ',' : '[') + chatJson(`Chat ${nth}`, 'ordinary', bytesEach);
    yield ']';
  }
  return writeParts(file, parts());
}
