import { dice } from './damage.js';
import { lifelikeSession } from './lifelike.js';

/** No part of the format has two of these in a row, and filler has none. */
const MARKERS = [
  'yiyiyi yiyiyi',
  'YIYIYI',
  '秘密の話',
  'секрет',
  '🦄🦄',
  '/yiyi/yiyi.txt',
  'yiyi@yiyi.example',
  '"yiyi": [yiyi]',
];
const CARD = 4929_1737_3737_3731;
export const LEAK = /yiy|iyi|[秘密話секрт]|🦄|17373737/iu;

/** Puts markers in every text, and keys with more of them in every object. */
function plant(holder, d, isData = false) {
  const marker = () => d.pick(MARKERS);
  for (const [key, value] of Object.entries(holder)) {
    if (typeof value === 'object' && value) plant(value, d, isData || key === 'input');
    else if (typeof value === 'string' && (isData || /^(content|text|thinking|signature|cwd|newDate)$/.test(key)))
      holder[key] = `${marker()} ${value} ${marker()}`;
  }
  if (Array.isArray(holder) || d.below(3)) return;
  const nested = { type: marker(), [MARKERS[2]]: CARD, input_tokens: CARD, name: marker(), uuid: marker() };
  holder[d.pick(MARKERS.slice(0, -1))] = d.pick([marker(), CARD, [CARD, marker()]]);
  holder[d.pick(['yiyi', 'yiyi_id'])] = isData ? { ...nested, input_tokens: 1 } : marker();
}

/** A lifelike session with markers all over, for `LEAK` to find. */
export function markedBytes(seed) {
  const [s, d] = [lifelikeSession(seed), dice(`markers/${seed}`)];
  s.meta('yiyi-record', { yiyi: { message: MARKERS, number: CARD } });
  s.meta('file-history-snapshot', { snapshot: { trackedFileBackups: { [MARKERS[5]]: { version: 2 } } } });
  s.meta('cdce-scrap', { text: MARKERS.join() });
  for (const line of s.lines) plant(Object.assign(line, line.uuid && { gitBranch: 'yiyi/main', slug: 'yiyi-plan' }), d);
  const junk = [
    `${MARKERS.join(' ')} ${CARD}\n`,
    `{'yiyi': ${CARD}}\n`,
    `{yiyi: "秘密", ${CARD}:yiyi}\n`,
    '<<<<<<< yiyi\n',
  ];
  if (!d.below(3)) s.lines.splice(1 + d.below(s.lines.length), 0, d.pick(junk));
  const escaped = (json) =>
    json.replace(/[^\0-\x7f]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
  return d.below(4) ? s.bytes : Buffer.from(escaped(String(s.bytes)));
}
