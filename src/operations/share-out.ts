// Shares the reading part of a long run with a second thread. That thread writes nothing, and what it fails at is done
// again in the usual way, so a run has the same result with it or without.

import os from 'node:os';
import path from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import { MIB } from '../session/limits.ts';

/** With less to do, the run is over before a second thread is up to speed. */
const WORTHWHILE_BYTES = 16 * MIB;
/** Enough that the helper stays busy while this thread does a task of its own. */
const QUEUE_LENGTH = 8;
/** How far the work may run ahead of the item whose turn it is. */
const MOST_AHEAD = { items: 100, bytes: 4 * MIB };
/** By default the helper would take 48 MB for garbage, and address space that a `ulimit -v` may not leave. */
const LIMITS = { maxYoungGenerationSizeMb: 24, codeRangeSizeMb: 16 };

/** Undefined where the task has to be done in the usual way. Tasks and results are plain data. */
export type Work<Task, Result> = (task: Task) => Promise<Result | undefined>;

export interface Job<Item, Task, Result> {
  /** From these, `helper.ts` makes the same `work` on its thread. */
  name: 'checkup' | 'import';
  settings: unknown[];
  work: Work<Task, Result>;
  /** The size of the whole run, as far as it is known by now. */
  bytesInAll(): number;
  taskOf(item: Item): Task | undefined;
  /** The memory that an item takes while it waits. */
  bytesOf?(item: Item): number;
}

interface Turn<Item, Result> {
  item: Item;
  bytes: number;
  isDone: boolean;
  result?: Result | undefined;
}

class Helper<Task, Result> {
  readonly #worker: Worker;
  /** The helper answers in order. Its first answer says that it is ready. */
  readonly #asked: Turn<unknown, Result>[] = [];
  #isReady = false;
  #onAnswer = () => {};

  constructor(name: string, settings: unknown[]) {
    this.#worker = new Worker(path.join(import.meta.dirname, '../helper.cjs'), {
      workerData: { name, settings },
      resourceLimits: LIMITS,
    })
      .on('message', (result) => this.#take(this.#asked.splice(0, 1), true, result))
      .on('error', () => {})
      .on('exit', () => this.#take(this.#asked.splice(0), false));
  }

  get hasRoom(): boolean {
    return this.#isReady && this.#asked.length < QUEUE_LENGTH;
  }

  ask(task: Task, turn: Turn<unknown, Result>): void {
    this.#asked.push(turn);
    this.#worker.postMessage(task);
  }

  nextAnswer(): Promise<void> {
    return new Promise((answered) => {
      this.#onAnswer = answered;
    });
  }

  stop(): void {
    void this.#worker.terminate();
  }

  #take(turns: Turn<unknown, Result>[], isReady: boolean, result?: Result) {
    for (const turn of turns) Object.assign(turn, { isDone: true, result });
    this.#isReady = isReady;
    this.#onAnswer();
  }
}

/** The items in their order, each with the result of its task if that was done ahead. */
export async function* shareOut<Item, Task, Result>(
  items: AsyncIterable<Item> | Iterable<Item>,
  { name, settings, work, bytesInAll, taskOf, bytesOf }: Job<Item, Task, Result>,
): AsyncGenerator<[Item, Result | undefined]> {
  const mayShare = os.availableParallelism() > 1 && (process.permission?.has('worker') ?? true);
  let helper: Helper<Task, Result> | undefined;
  const turns: Turn<Item, Result>[] = [];
  const isFarAhead = () =>
    turns.length > MOST_AHEAD.items || turns.reduce((sum, { bytes }) => sum + bytes, 0) > MOST_AHEAD.bytes;
  async function* finished(mustWait: () => boolean): AsyncGenerator<[Item, Result | undefined]> {
    for (let first = turns[0]; first && (first.isDone || mustWait()); first = turns[0]) {
      while (!first.isDone) await helper?.nextAnswer();
      turns.shift();
      yield [first.item, first.result];
    }
  }

  try {
    for await (const item of items) {
      const task = taskOf(item);
      if (task && mayShare && bytesInAll() > WORTHWHILE_BYTES) helper ??= new Helper(name, settings);
      if (!helper) {
        yield [item, undefined];
        continue;
      }
      const turn = { item, bytes: bytesOf?.(item) ?? 0, isDone: false };
      turns.push(turn);
      // Lets the helper's answers in.
      await nextTurn();
      if (task && helper.hasRoom) helper.ask(task, turn);
      else Object.assign(turn, { result: task && (await work(task).catch(() => undefined)), isDone: true });
      yield* finished(isFarAhead);
    }
    yield* finished(() => true);
  } finally {
    helper?.stop();
  }
}
