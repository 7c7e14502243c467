import chalk from 'chalk';
import { useApp } from 'ink';
import { useCallback, useEffect, useState } from 'react';
import type { Diagnosis } from '../api.ts';
import { age, cell, projectName } from '../report/columns.ts';
import { moveCommandFor, type Resumption, resumeCommandFor } from '../report/commands.ts';
import { advice } from '../report/findings.ts';
import { matchRow, titleOf } from '../report/found.ts';
import { print } from '../report/terminal.ts';
import { holdsAll, termsOf } from '../session/search/query.ts';
import { count, number, size } from '../session/text/words.ts';
import { defaultConfigDir } from '../store/layout.ts';
import { Catalog, type ContentSearch, type Row } from './catalog.ts';
import { pointed, useSearchList } from './list.ts';
import { resume } from './resume.ts';
import { FRAME_ROWS, Frame, type Keys, Lines, show, soon, useSize } from './screen.tsx';
import { SessionView } from './session-view.tsx';

const PAUSE_MS = 120;
const MARKS = {
  error: chalk.red('✗'),
  unreadable: chalk.red('?'),
  warning: chalk.yellow('!'),
  healthy: chalk.green('✓'),
};
const textOf = ({ titles, cwd, id }: Row) => `${titles.join(' ')} ${projectName(cwd)} ${id}`;
const isTroubled = ({ verdict }: Row) => verdict !== undefined && verdict !== 'healthy';

function rowText({ path, verdict, titles, cwd, modified, size: bytes }: Row, width: number): string {
  const projectWidth = width < 60 ? 0 : Math.min(24, Math.floor(width / 5));
  const details = `${projectWidth ? cell(projectName(cwd), projectWidth) : ''} ${age(modified).padStart(4)} ${size(bytes).padStart(8)}`;
  return `${verdict ? MARKS[verdict] : chalk.dim('·')} ${cell(titleOf({ title: titles[0], bytes, path }), Math.max(8, width - projectWidth - 21))}  ${chalk.dim(details)}`;
}

function headerOf(rows: readonly Row[]): string {
  const checked = rows.filter(({ verdict }) => verdict).length;
  const troubled = rows.filter(isTroubled).length;
  const health = troubled
    ? chalk.red(`${number(troubled)} to look at`)
    : checked === rows.length && checked > 0 && chalk.green('all healthy');
  return [
    chalk.bold('cdce'),
    count(rows.length, 'session'),
    health,
    checked < rows.length && chalk.dim(`checking ${number(checked)}/${number(rows.length)}`),
  ]
    .filter(Boolean)
    .join('  ');
}

/** Searches the sessions' content at each pause in the typing. */
function useContentSearch(catalog: Catalog, query: string, onFound: (found: ContentSearch) => void) {
  useEffect(() => {
    if (!termsOf(query).length) return;
    const typing = new AbortController();
    const cancel = soon(() => catalog.search(query, onFound, typing.signal), PAUSE_MS);
    typing.signal.onabort = cancel;
    return () => typing.abort();
  }, [catalog, query, onFound]);
}

interface Props {
  catalog: Catalog;
  onChecked?(diagnosis: Diagnosis): void;
  onResume?(resumption: Resumption): void;
}

export function Doctor({ catalog, onChecked, onResume }: Props) {
  const { exit } = useApp();
  const { width, height } = useSize();
  const [rows, setRows] = useState(catalog.rows);
  const [opened, setOpened] = useState<Row>();
  const [onlyTroubled, setOnlyTroubled] = useState(false);
  const [found, setFound] = useState<ContentSearch>();
  useEffect(() => {
    const screen = new AbortController();
    catalog.fill(() => setRows([...catalog.rows]), screen.signal);
    return () => screen.abort();
  }, [catalog]);
  const record = useCallback(
    (reports: [Diagnosis, ...Diagnosis[]]) => {
      if (opened) catalog.record(opened, reports);
      onChecked?.(reports[0]);
    },
    [catalog, opened, onChecked],
  );

  const matchesFor = (query: string) => (found?.query === query ? found.matches : undefined);
  const list = useSearchList({
    narrow(query) {
      const [terms, matches] = [termsOf(query), matchesFor(query)];
      const listed = onlyTroubled ? rows.filter(isTroubled) : rows;
      if (!terms.length) return listed;
      // In the order of `find`, below the rows that only their id or project names.
      const scoreOf = (row: Row) => matches?.get(row)?.score ?? Number.MAX_VALUE;
      return listed
        .filter((row) => matches?.has(row) || holdsAll(textOf(row), terms))
        .sort((a, b) => scoreOf(b) - scoreOf(a));
    },
    rows: (query) => Math.floor((height - FRAME_ROWS - 1) / (query ? 2 : 1)),
    hint: 'type a title, or anything that was said',
    isActive: !opened,
    onKey(_, key, current) {
      if (key.escape) exit();
      else if (key.tab) setOnlyTroubled(!onlyTroubled);
      else if (key.return || key.rightArrow) setOpened(current);
    },
  });
  const { query } = list;
  useContentSearch(catalog, query, setFound);
  if (opened)
    return (
      <SessionView
        file={opened.path}
        configDir={catalog.configDir}
        query={matchesFor(query)?.has(opened) ? query : ''}
        onChecked={record}
        onResume={(resumption) => [onResume?.(resumption), exit()]}
        onBack={() => setOpened(undefined)}
        onQuit={exit}
      />
    );

  const keys: Keys = [
    ['↑↓', 'move'],
    ['enter', 'open'],
    ['tab', onlyTroubled ? 'show all' : 'only problems'],
    ['esc', 'clear, then quit'],
  ];
  const terms = termsOf(query);
  const isSearching = terms.length > 0 && !(found?.query === query && found.isDone);
  const progress = query && chalk.dim(`  ${isSearching ? 'searching…' : `${number(list.matches.length)} found`}`);
  const none = rows.length
    ? '  No session matches.'
    : '  No sessions yet. `cdce convert` or `cdce grab` imports a claude.ai chat.';
  const shown = list.page.flatMap((row) => {
    const match = matchesFor(query)?.get(row);
    const snippet = match && match.role !== 'title' ? `    ${matchRow(match, terms, width - 5)}` : '';
    return [pointed(rowText(row, width), row === list.current), ...(query ? [snippet] : [])];
  });
  return (
    <Frame header={headerOf(rows)} keys={keys}>
      <Lines lines={[list.prompt + progress, ...(shown.length || isSearching ? shown : [chalk.dim(none)])]} />
    </Frame>
  );
}

/** Returns the client's exit status where a session was resumed, and otherwise 0. */
export async function interactiveDoctor(): Promise<number> {
  let farewell: string | undefined;
  let chosen: Resumption | undefined;
  const remember = (diagnosis: Diagnosis) => {
    const move = moveCommandFor(diagnosis);
    const command =
      diagnosis.verdict === 'healthy' && diagnosis.messages?.sent ? resumeCommandFor(diagnosis) : undefined;
    farewell = move ? advice('To give it a folder again', move) : command && advice('To resume', command);
  };
  const choose = (resumption: Resumption) => {
    chosen = resumption;
  };
  await show(<Doctor catalog={new Catalog(defaultConfigDir())} onChecked={remember} onResume={choose} />);
  if (chosen) return resume(chosen);
  // The screen is gone by now, and with it the command.
  if (farewell) print([farewell]);
  return 0;
}
