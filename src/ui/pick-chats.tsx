import chalk from 'chalk';
import { useApp } from 'ink';
import { useState } from 'react';
import type { ChatSummary } from '../api.ts';
import { closeness } from '../convert/input/select.ts';
import { cell } from '../report/columns.ts';
import { count, size } from '../session/text/words.ts';
import { pointed, useSearchList } from './list.ts';
import { FRAME_ROWS, Frame, type Keys, Lines, show, useSize } from './screen.tsx';

const KEYS: Keys = [
  ['↑↓', 'move'],
  ['tab', 'select'],
  ['ctrl-a', 'select all shown'],
  ['enter', 'convert'],
  ['esc', 'cancel'],
];

export function ChatPicker({
  chats,
  onDone,
}: {
  chats: readonly ChatSummary[];
  onDone(ids: ReadonlySet<string>): void;
}) {
  const { exit } = useApp();
  const { width, height } = useSize();
  const [selected, setSelected] = useState<ReadonlySet<string>>(new Set());
  const toggle = (group: readonly ChatSummary[]) =>
    setSelected((old) => {
      const ids = new Set(group.map(({ id }) => id));
      return new Set(group.every(({ id }) => old.has(id)) ? [...old].filter((id) => !ids.has(id)) : [...old, ...ids]);
    });
  const list = useSearchList({
    narrow: (query) => chats.filter((chat) => closeness(chat, query)),
    rows: () => height - FRAME_ROWS - 1,
    onKey(input, key, current, matches) {
      if (key.escape) exit();
      else if (key.ctrl && input === 'a') toggle(matches);
      else if ((key.tab || input === ' ') && current) toggle([current]);
      else if (key.return && (selected.size || current)) {
        onDone(selected.size || !current ? selected : new Set([current.id]));
        exit();
      }
    },
  });
  const row = (chat: ChatSummary) => {
    const details = `${(chat.updated ?? '').slice(0, 10).padEnd(10)} ${size(chat.bytes).padStart(8)}`;
    return pointed(
      `${selected.has(chat.id) ? chalk.green('◉') : chalk.dim('○')} ${cell(chat.title, Math.max(10, width - 25))} ${chalk.dim(details)}`,
      chat === list.current,
    );
  };
  return (
    <Frame
      header={`${chalk.bold('Choose chats to convert')}  ${chalk.dim(`${count(chats.length, 'chat')}, ${selected.size} selected`)}`}
      keys={KEYS}
    >
      <Lines lines={[list.prompt, ...(list.page.length ? list.page.map(row) : [chalk.dim('  No chat matches.')])]} />
    </Frame>
  );
}

/** The ids of the chosen chats; none where the user cancels. */
export async function pickChats(chats: readonly ChatSummary[]): Promise<ReadonlySet<string>> {
  let chosen: ReadonlySet<string> = new Set();
  const keep = (ids: ReadonlySet<string>) => {
    chosen = ids;
  };
  await show(<ChatPicker chats={chats} onDone={keep} />);
  return chosen;
}
