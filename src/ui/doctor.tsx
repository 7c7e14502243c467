import chalk from 'chalk';
import { useApp } from 'ink';
import { useCallback, useEffect, useState } from 'react';
import type { Diagnosis } from '../api.ts';
import { age, cell, projectName } from '../report/columns.ts';
import { resumeCommandFor } from '../report/commands.ts';
import { advice } from '../report/findings.ts';
import { print } from '../report/terminal.ts';
import { count, number, size } from '../session/text/words.ts';
import { defaultConfigDir } from '../store/layout.ts';
import { Catalog, type Row } from './catalog.ts';
import { pointed, useSearchList } from './list.ts';
import { FRAME_ROWS, Frame, type Keys, Lines, show, useSize } from './screen.tsx';
import { SessionView } from './session-view.tsx';

const MARKS = {
  error: chalk.red('✗'),
  unreadable: chalk.red('?'),
  warning: chalk.yellow('!'),
  healthy: chalk.green('✓'),
};
const textOf = ({ titles, cwd, id }: Row) => `${titles.join(' ')} ${projectName(cwd)} ${id}`;
const isTroubled = ({ verdict }: Row) => verdict !== undefined && verdict !== 'healthy';

function rowText({ verdict, titles, cwd, modified, size: bytes }: Row, width: number): string {
  const projectWidth = width < 60 ? 0 : Math.min(24, Math.floor(width / 5));
  const details = `${projectWidth ? cell(projectName(cwd), projectWidth) : ''} ${age(modified).padStart(4)} ${size(bytes).padStart(8)}`;
  return `${verdict ? MARKS[verdict] : chalk.dim('·')} ${cell(titles[0] ?? '(no title)', Math.max(8, width - projectWidth - 21))}  ${chalk.dim(details)}`;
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

export function Doctor({ catalog, onChecked }: { catalog: Catalog; onChecked?(diagnosis: Diagnosis): void }) {
  const { exit } = useApp();
  const { width, height } = useSize();
  const [rows, setRows] = useState(catalog.rows);
  const [opened, setOpened] = useState<Row>();
  const [onlyTroubled, setOnlyTroubled] = useState(false);
  useEffect(() => {
    catalog.fill(() => setRows([...catalog.rows]));
    return () => catalog.stop();
  }, [catalog]);
  const record = useCallback(
    (diagnosis: Diagnosis) => {
      if (opened) catalog.record(opened, diagnosis);
      onChecked?.(diagnosis);
    },
    [catalog, opened, onChecked],
  );

  const list = useSearchList({
    items: onlyTroubled ? rows.filter(isTroubled) : rows,
    textOf,
    rows: height - FRAME_ROWS - 1,
    isActive: !opened,
    onKey(_, key, current) {
      if (key.escape) exit();
      else if (key.tab) setOnlyTroubled(!onlyTroubled);
      else if (key.return || key.rightArrow) setOpened(current);
    },
  });
  if (opened)
    return (
      <SessionView
        file={opened.path}
        configDir={catalog.configDir}
        onChecked={record}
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
  const none = rows.length
    ? '  No session matches.'
    : '  No sessions yet. `cdce convert` or `cdce grab` imports a claude.ai chat.';
  const shown = list.page.map((row) => pointed(rowText(row, width), row === list.current));
  return (
    <Frame header={headerOf(rows)} keys={keys}>
      <Lines lines={[list.prompt, ...(shown.length ? shown : [chalk.dim(none)])]} />
    </Frame>
  );
}

export async function interactiveDoctor(): Promise<void> {
  let resume: string | undefined;
  const remember = (diagnosis: Diagnosis) => {
    resume = diagnosis.verdict === 'healthy' && diagnosis.messages?.sent ? resumeCommandFor(diagnosis) : undefined;
  };
  await show(<Doctor catalog={new Catalog(defaultConfigDir())} onChecked={remember} />);
  // The screen is gone by now, and with it the command.
  if (resume) print([advice('To resume', resume)]);
}
