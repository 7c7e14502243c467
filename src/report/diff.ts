import chalk, { type ChalkInstance } from 'chalk';
import { diffWordsWithSpace } from 'diff';
import type { Difference, FieldChange } from '../api.ts';
import { groupBy } from '../session/groups.ts';
import { count } from '../session/text/words.ts';
import { cell, widest } from './columns.ts';
import { passage } from './transcript/text.ts';

const SECTIONS: Record<Difference['kind'], [sign: string, paint: ChalkInstance, one: string, many: string]> = {
  back: ['+', chalk.green, 'message comes back', 'messages come back'],
  gone: ['-', chalk.red, 'message is no longer sent', 'messages are no longer sent'],
  removed: ['-', chalk.red, 'line is removed', 'lines are removed'],
  changed: ['~', chalk.yellow, 'line changes', 'lines change'],
  added: ['+', chalk.green, 'line is added', 'lines are added'],
};
const ROLES: Record<string, string> = { user: 'you', assistant: 'Claude', compact_boundary: 'compaction' };
const nameOf = (role: string) => (Object.hasOwn(ROLES, role) && ROLES[role]) || role;
const INDENT = '      ';
const MOST_WORD_EDITS = 40;

/** One side of a changed value, with the words that the other side lacks marked. */
function sideRows({ before, after }: FieldChange, side: 'removed' | 'added', width: number): string[] {
  const [text, sign, paint] = side === 'removed' ? [before, '-', chalk.red] : [after, '+', chalk.green];
  if (text === undefined) return [];
  const fitted = (value = '') => passage(value || '(empty)', '', width - INDENT.length - 2);
  const isProse = before !== undefined && after !== undefined && /\s/.test(before);
  const words = isProse && diffWordsWithSpace(fitted(before), fitted(after), { maxEditLength: MOST_WORD_EDITS });
  const marked = words
    ? words
        .map((word) => (word[side] ? chalk.inverse(word.value) : word.added || word.removed ? '' : word.value))
        .join('')
    : fitted(text);
  return marked.split('\n').map((row) => paint(`${INDENT}${sign} ${row}`));
}

/** A change as a person thinks of it. No row is wider than `width`. */
export function diffRows(diff: readonly Difference[], width = process.stdout.columns ?? 160): string[] {
  const digits = String(diff.reduce((most, { line }) => Math.max(most, line), 0)).length;
  const names = widest(
    diff.map(({ role }) => nameOf(role)),
    12,
  );
  return Object.entries(SECTIONS).flatMap(([kind, [sign, paint, one, many]]) =>
    [
      ...groupBy(
        diff.filter((each) => each.kind === kind),
        ({ reason }) => reason,
      ),
    ].flatMap(([reason, group]) => [
      '',
      ...passage(`${count(group.length, one, many)}${reason ? `: ${reason}` : ''}`, '', width)
        .split('\n')
        .map((row) => chalk.bold(row)),
      ...group.flatMap(({ line, role, text, fields = [] }) => {
        const head = `  ${sign} line ${String(line).padEnd(digits)}  ${cell(nameOf(role), names)}  `;
        return [
          paint(cell(head + text, width).trimEnd()),
          ...fields.flatMap((field) => [
            chalk.dim(cell(INDENT + field.path, width).trimEnd()),
            ...sideRows(field, 'removed', width),
            ...sideRows(field, 'added', width),
          ]),
        ];
      }),
    ]),
  );
}
