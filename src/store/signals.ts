import { setImmediate as nextTurn } from 'node:timers/promises';
import { Refusal } from '../session/refusal.ts';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** Puts off Ctrl-C and its like until `release`. A program with its own handler for one keeps the say over it. */
export function holdSignals() {
  let caught: NodeJS.Signals | undefined;
  const hold = (signal: NodeJS.Signals) => {
    caught = signal;
  };
  const held = SIGNALS.filter((signal) => !process.listenerCount(signal));
  for (const signal of held) process.on(signal, hold);
  return {
    assertNone() {
      if (caught) throw new Refusal('interrupted, so nothing was changed');
    },
    async release() {
      // A signal is heard only between turns of the event loop, and the first turn may have begun already.
      await nextTurn();
      await nextTurn();
      for (const signal of held) process.off(signal, hold);
      if (caught) process.kill(process.pid, caught);
    },
  };
}
