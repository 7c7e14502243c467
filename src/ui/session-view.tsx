import chalk from 'chalk';
import { useInput } from 'ink';
import { useCallback, useEffect, useMemo, useState } from 'react';
import type { Diagnosis, ListedBackup, RepairResult, WithSubagents } from '../api.ts';
import { backupsOf } from '../operations/history.ts';
import { type Inspection, inspect } from '../operations/inspect.ts';
import { undo } from '../operations/undo.ts';
import { effectOf } from '../report/changes.ts';
import { cell, projectName } from '../report/columns.ts';
import { type Resumption, resumptionOf } from '../report/commands.ts';
import { inert } from '../report/inert.ts';
import { shortId, size } from '../session/text/words.ts';
import { describeFailure } from '../store/failure.ts';
import { stemOf } from '../store/layout.ts';
import { isLost } from '../store/projects.ts';
import { ACTIONS, type Action, choosingBranch, type Files, trimmingTo } from './actions.ts';
import { BudgetChooser } from './budget-chooser.tsx';
import { clamp, pageOf, pointed, stepOf } from './list.ts';
import { Reader } from './reader.tsx';
import { FRAME_ROWS, Frame, type Keys, Lines, soon, useSize } from './screen.tsx';
import { branchRow, overviewLines, previewLines, undoLines, wrapped } from './session-text.ts';

type Mode =
  | { name: 'overview' | 'branches' | 'reading' | 'budget' }
  | { name: 'preview'; action: Action; result: WithSubagents<RepairResult> }
  | { name: 'undo'; last: ListedBackup };

const CONFIRM: Keys = [
  ['enter', 'apply'],
  ['↑↓', 'scroll'],
  ['esc', 'cancel'],
];
const KEYS: Record<Exclude<Mode['name'], 'reading' | 'budget'>, Keys> = {
  overview: [
    ['enter', 'read'],
    ['r', 'resume'],
    ['f', 'fix'],
    ['b', 'branches'],
    ['s', 'strip'],
    ['t', 'trim'],
    ['u', 'undo'],
    ['esc', 'back'],
  ],
  branches: [
    ['↑↓', 'move'],
    ['enter', 'preview'],
    ['esc', 'cancel'],
  ],
  preview: CONFIRM,
  undo: CONFIRM,
};

const NOT_WHOLE = chalk.yellow('It will not resume whole. Press f to repair it first, or r again to go on.');

interface Props {
  file: string;
  configDir: string;
  /** The words by which the session was found. */
  query: string;
  /** Called with each fresh diagnosis of the session and its subagents. */
  onChecked(reports: [Diagnosis, ...Diagnosis[]]): void;
  onResume(resumption: Resumption): void;
  onBack(): void;
  onQuit(): void;
}

export function SessionView({ file: openedFile, configDir, query, onChecked, onResume, onBack, onQuit }: Props) {
  const { width, height } = useSize();
  const [inspection, setInspection] = useState<Inspection>();
  const [mode, setMode] = useState<Mode>({ name: 'overview' });
  const [notice, setNotice] = useState('');
  const [isBusy, setBusy] = useState(true);
  const [position, setPosition] = useState(0);
  const file = inspection?.path ?? openedFile;
  const files: Files = [file, ...(inspection?.subagents.flatMap(({ path }) => path ?? []) ?? [])];
  const branches = inspection?.findings.flatMap((finding) => finding.branches ?? []) ?? [];

  const enter = useCallback((next: Mode, text = '') => {
    setMode(next);
    setNotice(text);
    setPosition(0);
  }, []);
  const attempt = useCallback(
    (work: () => Promise<unknown>) => {
      setBusy(true);
      soon(async () => {
        await work().catch((error) => enter({ name: 'overview' }, chalk.red(inert(describeFailure(error)))));
        setBusy(false);
      });
    },
    [enter],
  );
  const refresh = useCallback(
    async (path: string, text: string) => {
      const fresh = await inspect(path, { configDir });
      setInspection(fresh);
      onChecked([fresh, ...fresh.subagents]);
      enter({ name: 'overview' }, text);
    },
    [configDir, onChecked, enter],
  );
  useEffect(() => attempt(() => refresh(openedFile, '')), [attempt, refresh, openedFile]);

  const preview = (action: Action) =>
    attempt(async () => {
      const result = await action.run(files, { configDir, dryRun: true, diff: true });
      if ([result, ...(result.subagents ?? [])].some(({ changes }) => changes.length))
        enter({ name: 'preview', action, result });
      else enter({ name: 'overview' }, action.idle);
    });
  const askUndo = async () => {
    const [last] = backupsOf(files, configDir);
    enter(last ? { name: 'undo', last } : { name: 'overview' }, last ? '' : 'Nothing to undo.');
  };
  const confirm = async () => {
    if (mode.name === 'preview')
      await refresh(
        file,
        chalk.green(`Done. ${effectOf(await mode.action.run(files, { configDir, dryRun: false }), false)}`),
      );
    else await refresh((await undo(files, { configDir })).path, chalk.green('Undone.'));
  };

  const askResume = () => {
    const resumption = inspection?.messages?.total ? resumptionOf(inspection) : undefined;
    const hindrance = !resumption
      ? 'There is nothing here that the client can resume.'
      : resumption.cwd && isLost(resumption.cwd, configDir)
        ? `Its folder ${inert(resumption.cwd)} is gone, or now a link. \`cdce move\` gives it to another.`
        : inspection?.verdict === 'error' && notice !== NOT_WHOLE && NOT_WHOLE;
    if (hindrance) enter({ name: 'overview' }, hindrance);
    else if (resumption) onResume(resumption);
  };

  const status = isBusy ? [chalk.dim('Working…'), ''] : notice ? [...wrapped(notice, width), ''] : [];
  const rows = height - FRAME_ROWS - status.length;
  const lines = useMemo(() => {
    if (mode.name === 'preview')
      return [
        chalk.bold(`${mode.action.name}: preview. Nothing is written until you apply it.`),
        ...previewLines(mode.result, width),
      ];
    if (mode.name === 'undo') return undoLines(mode.last);
    return inspection ? overviewLines(inspection, width) : [];
  }, [mode, inspection, width]);
  const choices = branches.map((branch, at) => pointed(branchRow(branch, width), at === position));
  const lastPosition = mode.name === 'branches' ? choices.length - 1 : lines.length - rows;

  useInput((input, key) => {
    const step = stepOf(key, rows);
    const [action, branch] = [Object.hasOwn(ACTIONS, input) ? ACTIONS[input] : undefined, branches[position]];
    if (isBusy || key.ctrl || mode.name === 'reading' || mode.name === 'budget') return;
    if (step) setPosition((old) => clamp(old + step, lastPosition));
    else if (input === 'q') onQuit();
    else if (key.escape || key.leftArrow || input === 'n')
      mode.name === 'overview' ? onBack() : enter({ name: 'overview' });
    else if (mode.name === 'branches') key.return && branch && preview(choosingBranch(branch.id));
    else if (mode.name !== 'overview') (key.return || input === 'y') && attempt(confirm);
    else if (action) preview(action);
    else if (input === 't') enter({ name: 'budget' });
    else if (key.return || key.rightArrow) enter({ name: 'reading' });
    else if (input === 'r') askResume();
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
  const header = `${chalk.bold(title)}  ${chalk.dim(inert(details))}`;
  if (mode.name === 'reading')
    return (
      <Reader
        {...{ file, configDir, header, query, onQuit }}
        onResume={askResume}
        onBack={() => enter({ name: 'overview' })}
      />
    );
  if (mode.name === 'budget')
    return (
      <BudgetChooser
        {...{ file, configDir, header }}
        onCancel={() => enter({ name: 'overview' })}
        onChoose={(maxTokens) => {
          enter({ name: 'overview' });
          preview(trimmingTo(maxTokens));
        }}
      />
    );
  const start = clamp(position, lastPosition);
  return (
    <Frame
      header={header}
      keys={mode.name === 'overview' && lastPosition > 0 ? [['↓', ''], ...KEYS.overview] : KEYS[mode.name]}
    >
      <Lines
        lines={[
          ...status,
          ...(mode.name === 'branches' ? pageOf(choices, position, rows) : lines.slice(start, start + rows)),
        ]}
      />
    </Frame>
  );
}
