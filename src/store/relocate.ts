import fs from 'node:fs';
import path from 'node:path';
import { Refusal } from '../session/refusal.ts';
import { codeOf, ifExists } from './failure.ts';

export interface Relocation {
  from: string;
  to: string;
}

export function assertVacant(moves: readonly Relocation[]): void {
  const taken = moves.find(({ to }) => ifExists(() => fs.lstatSync(to)));
  if (taken) throw new Refusal(`${taken.to} already exists, and cdce will not overwrite it`);
}

function moveOne({ from, to }: Relocation) {
  fs.mkdirSync(path.dirname(to), { recursive: true });
  try {
    fs.renameSync(from, to);
  } catch (error) {
    if (codeOf(error) !== 'EXDEV') throw error;
    const staged = `${to}.cdce-moving`;
    fs.cpSync(from, staged, { recursive: true, verbatimSymlinks: true });
    fs.renameSync(staged, to);
    fs.rmSync(from, { recursive: true });
  }
}

/** Moves all of them or none. */
export function relocate(moves: readonly Relocation[]): void {
  assertVacant(moves);
  const done: Relocation[] = [];
  try {
    for (const move of moves) {
      moveOne(move);
      done.push(move);
    }
  } catch (error) {
    for (const { from, to } of done.reverse()) moveOne({ from: to, to: from });
    throw error;
  }
}
