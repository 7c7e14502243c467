import { stripVTControlCharacters } from 'node:util';
import chalk from 'chalk';
import type { Key } from 'ink';
import { useEffect, useRef, useState } from 'react';
import { withTranscript } from '../operations/show.ts';
import { highlighted } from '../report/found.ts';
import { inert } from '../report/inert.ts';
import { entryRows } from '../report/transcript/text.ts';
import { number } from '../session/text/words.ts';
import type { Detail } from '../session/transcript/transcript.ts';
import { describeFailure } from '../store/failure.ts';
import { edited, useKeys } from './keys.ts';
import { clamp, stepOf } from './list.ts';
import { type Found, plainRow, searched, withoutSeam } from './row-search.ts';
import { FRAME_ROWS, Frame, type Keys, Lines, soon, useSize } from './screen.tsx';

/** How many rows above a match stay in view. */
const LEAD_ROWS = 3;
const KEYS: Keys = [
  ['↑↓', 'scroll'],
  ['/', 'search'],
  ['n N', 'next'],
  ['t', 'tools'],
  ['b', 'branches'],
  ['r', 'resume'],
  ['esc', 'back'],
];
const TYPING_KEYS: Keys = [
  ['enter', 'search'],
  ['esc', 'cancel'],
];

interface Props {
  file: string;
  configDir: string;
  header: string;
  /** The words to open at. With none, it opens at the end. */
  query: string;
  onResume(): void;
  onBack(): void;
  onQuit(): void;
}

interface Page extends Found {
  rows: string[];
  top: number;
  /** Which of the hits was last gone to. */
  hit: number;
  /** The search that is being typed. */
  draft: string | undefined;
}

const rowsOf = (file: string, configDir: string, detail: Detail, width: number) =>
  withTranscript(file, { configDir }, ({ entries }) =>
    Array.from(entryRows(entries, { ...detail, width, seams: true }))
      .flatMap((rows) => rows.split('\n'))
      .slice(1),
  ).catch((error) => [chalk.red(inert(describeFailure(error)))]);

/** The row that starts the turn in view, by which a place is found again once rows have moved. */
const turnAt = ({ rows, top }: Page) =>
  rows.findLast((row, at) => at <= top && /^\w.* line \d+$/.test(stripVTControlCharacters(row)));

/** The conversation, to scroll through and search. */
export function Reader({ file, configDir, header, query: opening, onResume, onBack, onQuit }: Props) {
  const { width, height } = useSize();
  const room = height - FRAME_ROWS - 1;
  // The words that led here may lie on a rewound branch.
  const [detail, setDetail] = useState<Detail>({ branches: Boolean(opening) });
  const [isLoading, setLoading] = useState(true);
  const query = useRef(opening);
  const page = useRef<Page>({ rows: [], top: 0, places: new Map(), hits: [], hit: 0, draft: undefined }).current;

  const goToHit = (hit: number) => {
    page.hit = (hit + page.hits.length) % page.hits.length || 0;
    page.top = Math.max(0, (page.hits[page.hit] ?? page.top + LEAD_ROWS) - LEAD_ROWS);
  };
  useEffect(() => {
    setLoading(true);
    return soon(async () => {
      const [turn, isFirst] = [turnAt(page), !page.rows.length];
      const rows = await rowsOf(file, configDir, detail, width);
      Object.assign(page, { rows, hit: 0 }, searched(rows, query.current));
      page.top = Math.max(0, isFirst ? (page.hits[0] ?? rows.length) - LEAD_ROWS : rows.indexOf(turn ?? ''));
      setLoading(false);
    });
  }, [file, configDir, detail, width, page]);

  const type = (draft: string, input: string, key: Key) => {
    page.draft = key.return || key.escape ? undefined : (edited(draft, input, key) ?? draft);
    if (!key.return) return;
    query.current = draft;
    Object.assign(page, searched(page.rows, draft));
    goToHit(
      Math.max(
        0,
        page.hits.findIndex((row) => row >= page.top),
      ),
    );
  };
  const lastTop = page.rows.length - room;
  useKeys((input, key) => {
    const steps: Record<string, number> = { j: 1, k: -1, ' ': room, g: -page.rows.length, G: page.rows.length };
    const step = stepOf(key, room) || steps[input];
    if (page.draft !== undefined) type(page.draft, input, key);
    else if (step) page.top = clamp(clamp(page.top, lastTop) + step, lastTop);
    else if (input === '/') page.draft = '';
    else if (input === 'n' || input === 'N') goToHit(page.hit + (input === 'n' ? 1 : -1));
    else if (input === 't') setDetail((old) => ({ ...old, tools: !old.tools }));
    else if (input === 'b') setDetail((old) => ({ ...old, branches: !old.branches }));
    else if (input === 'r') onResume();
    else if (input === 'q') onQuit();
    else if (key.escape || key.leftArrow) onBack();
  });

  const top = clamp(page.top, lastTop);
  const shown = Array.from({ length: room }, (_, at) => {
    const [row, places] = [withoutSeam(page.rows[top + at] ?? ''), page.places.get(top + at)];
    if (!places) return row;
    const isCurrent = page.hits.findLastIndex((hit) => hit <= top + at) === page.hit;
    return highlighted(plainRow(row), places, isCurrent ? chalk.bgYellow.black : chalk.inverse);
  });
  const found = page.hits.length ? `match ${page.hit + 1} of ${number(page.hits.length)}` : 'no match';
  const place = page.rows.length
    ? `${Math.min(100, Math.round(((top + room) / page.rows.length) * 100))}%`
    : 'Nothing was said in this session.';
  const status = chalk.dim(isLoading ? 'Working…' : `${place}${query.current && `  ${query.current}: ${found}`}`);
  return (
    <Frame header={header} keys={page.draft === undefined ? KEYS : TYPING_KEYS}>
      <Lines
        lines={[...shown, page.draft === undefined ? status : `${chalk.cyan('/')}${page.draft}${chalk.inverse(' ')}`]}
      />
    </Frame>
  );
}
