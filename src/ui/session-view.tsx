import chalk from 'chalk';
import { useInput } from 'ink';
import { useCallback, useEffect, useState } from 'react';
import type { Diagnosis, ListedBackup, RepairResult } from '../api.ts';
import { backupsOf } from '../operations/history.ts';
import { type Inspection, inspect } from '../operations/inspect.ts';
import { undo } from '../operations/undo.ts';
import { effectOf } from '../report/changes.ts';
import { cell, projectName } from '../report/columns.ts';
import { inert } from '../report/inert.ts';
import { count, shortId, size } from '../session/text/words.ts';
import { describeFailure } from '../store/failure.ts';
import { stemOf } from '../store/layout.ts';
import { ACTIONS, type Action, choosingBranch, trimmingTo } from './actions.ts';
import { BudgetChooser } from './budget-chooser.tsx';
import { clamp, pageOf, pointed, stepOf } from './list.ts';
import { FRAME_ROWS, Frame, type Keys, Lines, useSize } from './screen.tsx';
import { branchRow, overviewLines, previewLines, wrapped } from './session-text.ts';

type Mode =
  | { name: 'overview' | 'branches' }
  | { name: 'preview'; action: Action; result: RepairResult }
  | { name: 'undo'; last: ListedBackup };

const CONFIRM: Keys = [
  ['enter', 'apply'],
  ['↑↓', 'scroll'],
  ['esc', 'cancel'],
];
const KEYS: Record<Mode['name'], Keys> = {
  overview: [
    ['f', 'fix'],
    ['b', 'branches'],
    ['s', 'strip thinking'],
    ['t', 'trim'],
    ['u', 'undo'],
    ['esc', 'back'],
    ['q', 'quit'],
  ],
  branches: [
    ['↑↓', 'move'],
    ['enter', 'preview'],
    ['esc', 'cancel'],
  ],
  preview: CONFIRM,
  undo: CONFIRM,
};

interface Props {
  file: string;
  configDir: string;
  /** Called with each fresh diagnosis. */
  onChecked(diagnosis: Diagnosis): void;
  onBack(): void;
  onQuit(): void;
}

export function SessionView({ file: openedFile, configDir, onChecked, onBack, onQuit }: Props) {
  const { width, height } = useSize();
  const [inspection, setInspection] = useState<Inspection>();
  const [mode, setMode] = useState<Mode>({ name: 'overview' });
  const [notice, setNotice] = useState('');
  const [isBusy, setBusy] = useState(true);
  const [isChoosingBudget, setChoosingBudget] = useState(false);
  const [position, setPosition] = useState(0);
  const file = inspection?.path ?? openedFile;
  const branches = inspection?.findings.flatMap((finding) => finding.branches ?? []) ?? [];

  const enter = useCallback((next: Mode, text = '') => {
    setMode(next);
    setNotice(text);
    setPosition(0);
  }, []);
  const attempt = useCallback(
    (work: () => Promise<unknown>) => {
      setBusy(true);
      // The work blocks, so the screen gets a moment to say so first.
      setTimeout(async () => {
        await work().catch((error) => enter({ name: 'overview' }, chalk.red(inert(describeFailure(error)))));
        setBusy(false);
      }, 20);
    },
    [enter],
  );
  const refresh = useCallback(
    async (path: string, text: string) => {
      const fresh = await inspect(path, { configDir });
      setInspection(fresh);
      onChecked(fresh);
      enter({ name: 'overview' }, text);
    },
    [configDir, onChecked, enter],
  );
  useEffect(() => attempt(() => refresh(openedFile, '')), [attempt, refresh, openedFile]);

  const preview = (action: Action) =>
    attempt(async () => {
      const result = await action.run(file, { configDir, dryRun: true });
      enter(
        result.changes.length ? { name: 'preview', action, result } : { name: 'overview' },
        result.changes.length ? '' : action.idle,
      );
    });
  const askUndo = async () => {
    const [last] = backupsOf([file], configDir);
    enter(last ? { name: 'undo', last } : { name: 'overview' }, last ? '' : 'Nothing to undo.');
  };
  const confirm = async () => {
    if (mode.name === 'preview')
      await refresh(
        file,
        chalk.green(`Done. ${effectOf(await mode.action.run(file, { configDir, dryRun: false }), false)}`),
      );
    else await refresh((await undo([file], { configDir })).path, chalk.green('Undone.'));
  };

  const status = isBusy ? [chalk.dim('Working…'), ''] : notice ? [...wrapped(notice, width), ''] : [];
  const rows = height - FRAME_ROWS - status.length;
  let lines = inspection ? overviewLines(inspection, width) : [];
  if (mode.name === 'preview')
    lines = [
      chalk.bold(`${mode.action.name}: preview. Nothing is written until you apply it.`),
      ...previewLines(mode.result, width),
    ];
  if (mode.name === 'undo')
    lines = [
      chalk.bold(
        `Take back the last ${inert(mode.last.command)}${mode.last.sessions.length > 1 ? `, of ${count(mode.last.sessions.length, 'session')}` : ''}?`,
      ),
      'Anything said in the session since then is kept.',
    ];
  if (mode.name === 'branches')
    lines = branches.map((branch, at) => pointed(branchRow(branch, width), at === position));
  const lastPosition = mode.name === 'branches' ? lines.length - 1 : lines.length - rows;

  useInput((input, key) => {
    const step = stepOf(key, rows);
    const [action, branch] = [Object.hasOwn(ACTIONS, input) ? ACTIONS[input] : undefined, branches[position]];
    if (isBusy || isChoosingBudget || key.ctrl) return;
    if (step) setPosition((old) => clamp(old + step, lastPosition));
    else if (input === 'q') onQuit();
    else if (key.escape || key.leftArrow || input === 'n')
      mode.name === 'overview' ? onBack() : enter({ name: 'overview' });
    else if (mode.name === 'branches') key.return && branch && preview(choosingBranch(branch.id));
    else if (mode.name !== 'overview') (key.return || input === 'y') && attempt(confirm);
    else if (action) preview(action);
    else if (input === 't') setChoosingBudget(true);
    else if (input === 'u') attempt(askUndo);
    else if (input === 'b')
      enter(
        { name: branches.length ? 'branches' : 'overview' },
        branches.length ? 'Choose the branch that a resume follows.' : 'This session has only one branch.',
      );
  });

  const details = [
    shortId(stemOf(file)),
    projectName(inspection?.project).slice(0, 20),
    inspection && size(inspection.bytes),
  ]
    .filter(Boolean)
    .join('  ');
  const title = cell(inspection?.title ?? '(no title)', Math.max(10, width - details.length - 2)).trimEnd();
  const start = clamp(position, lastPosition);
  const header = `${chalk.bold(title)}  ${chalk.dim(inert(details))}`;
  if (isChoosingBudget)
    return (
      <BudgetChooser
        {...{ file, configDir, header }}
        onCancel={() => setChoosingBudget(false)}
        onChoose={(maxTokens) => {
          setChoosingBudget(false);
          preview(trimmingTo(maxTokens));
        }}
      />
    );
  return (
    <Frame
      header={header}
      keys={mode.name === 'overview' && lastPosition > 0 ? [['↓', 'more'], ...KEYS.overview] : KEYS[mode.name]}
    >
      <Lines
        lines={[
          ...status,
          ...(mode.name === 'branches' ? pageOf(lines, position, rows) : lines.slice(start, start + rows)),
        ]}
      />
    </Frame>
  );
}
