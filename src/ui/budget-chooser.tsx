import chalk from 'chalk';
import { useInput } from 'ink';
import { type ReactNode, useEffect, useState } from 'react';
import type { TrimResult } from '../api.ts';
import { trim } from '../operations/trim.ts';
import { comparisonRows } from '../report/context.ts';
import { inert } from '../report/inert.ts';
import { IDLE } from '../report/phrases.ts';
import { number } from '../session/text/words.ts';
import { describeFailure } from '../store/failure.ts';
import { clamp, pointed, stepOf } from './list.ts';
import { Frame, type Keys, Lines, soon } from './screen.tsx';

/** The first leaves the budget to the session. */
const PRESETS = [undefined, '50%', '25%', '10%'];
const KEYS: Keys = [
  ['↑↓', 'choose'],
  ['0-9', 'type a budget'],
  ['enter', 'preview'],
  ['esc', 'cancel'],
];
/** A dry run blocks the screen, so it waits for a pause between keys. */
const PAUSE_MS = 120;

interface Props {
  file: string;
  configDir: string;
  header: ReactNode;
  onChoose(maxTokens: string | undefined): void;
  onCancel(): void;
}

function effectRows({ changes, context, maxTokens }: TrimResult): string[] {
  const budget = `Budget: ${number(maxTokens)} tokens.`;
  const action = changes.find(({ check }) => check === 'trim')?.action;
  if (!action) return [`${budget} ${IDLE.trim}, at about ${number(context.before.tokens)}.`];
  return [`${budget} It would ${action}.`, ...comparisonRows(context.before, context.after)];
}

/** Offers budgets for a trim, and shows what the one under the cursor would do. It writes nothing. */
export function BudgetChooser({ file, configDir, header, onChoose, onCancel }: Props) {
  const [position, setPosition] = useState(0);
  const [typed, setTyped] = useState('');
  const [effects, setEffects] = useState<ReadonlyMap<string | undefined, string[]>>(new Map());
  const budget = position < PRESETS.length ? PRESETS[position] : typed;
  const effect = budget === '' ? ['Type a number such as 60k, or a share such as 30%.'] : effects.get(budget);
  const isKnown = Boolean(effect);

  useEffect(() => {
    if (isKnown) return;
    return soon(async () => {
      const rows = await trim(file, { configDir, dryRun: true, maxTokens: budget }).then(effectRows, (error) => [
        chalk.red(inert(describeFailure(error))),
      ]);
      setEffects((old) => new Map(old).set(budget, rows));
    }, PAUSE_MS);
  }, [isKnown, budget, file, configDir]);

  useInput((input, key) => {
    const step = stepOf(key, PRESETS.length);
    if (step) setPosition((old) => clamp(old + step, PRESETS.length));
    else if (key.escape || key.leftArrow || input === 'q') onCancel();
    else if (key.return) budget !== '' && onChoose(budget);
    else if (key.backspace || key.delete) setTyped((old) => old.slice(0, -1));
    else if (!key.ctrl && /^[\d.,km%]+$/i.test(input)) {
      setTyped((old) => old + input);
      setPosition(PRESETS.length);
    }
  });

  const names = [
    ...PRESETS.map((share) => (share ? `${share} of its size` : "What fits the model's window")),
    `Other: ${typed}`,
  ];
  return (
    <Frame header={header} keys={KEYS}>
      <Lines
        lines={[
          chalk.bold('Trim: choose a budget.'),
          ...names.map((name, at) => pointed(name, at === position)),
          '',
          ...(effect ?? [chalk.dim('Working…')]),
        ]}
      />
    </Frame>
  );
}
