import chalk from 'chalk';
import { Refusal } from '../session/refusal.ts';
import { describeFailure } from '../store/failure.ts';
import { inert } from './inert.ts';

const BAR_WIDTH = 24;
const REDRAW_MS = 80;

export function print(lines: readonly string[]): void {
  if (lines.length) process.stdout.write(`${lines.join('\n')}\n`);
}

/** Writes no faster than the reader reads, and stops when it has left. */
export async function pour(chunks: Iterable<Uint8Array>): Promise<void> {
  for (const chunk of chunks) if (await new Promise((done) => process.stdout.write(chunk, done))) return;
}

export function tell(...lines: string[]): void {
  process.stderr.write(`${lines.join('\n')}\n`);
}

export const complain = (message: string, subject?: string) =>
  tell(`cdce: ${inert(subject ? `${subject}: ${message}` : message)}`);

export function complainOf(error: unknown): void {
  complain(describeFailure(error));
  if (error instanceof Refusal) for (const row of error.details) tell(`  ${inert(row)}`);
}

/** Drawn on stderr, and only on a terminal. Work that ends quickly never shows it. */
export function progressBar(label: string) {
  let drawn = Date.now();
  let isVisible = false;
  return {
    update(share: number, detail: string) {
      if (Date.now() - drawn < REDRAW_MS || !process.stderr.isTTY) return;
      [drawn, isVisible] = [Date.now(), true];
      const filled = Math.round(Math.min(share || 0, 1) * BAR_WIDTH);
      process.stderr.write(
        `\r${label} ${chalk.cyan('█'.repeat(filled))}${chalk.dim('░'.repeat(BAR_WIDTH - filled))} ${detail}\x1b[K`,
      );
    },
    clear() {
      if (isVisible) process.stderr.write('\r\x1b[K');
      isVisible = false;
    },
  };
}
