import { linesWith, type Sign } from '../session/file/signs.ts';
import { type Passenger, skim } from '../session/file/skim.ts';
import type { Range } from '../session/file/source.ts';
import { Line } from '../session/record/line.ts';
import { Refusal } from '../session/refusal.ts';
import type { Session } from '../session/resume/session.ts';
import type { Alteration, Edit } from './step.ts';
import { type Stroke, SweptHistory } from './swept-history.ts';

/** An edit of every line in a file. Compacted history is swept as it is skimmed, and not loaded. Make one for each load. */
export class Sweep implements Edit, Passenger {
  #history: SweptHistory;

  constructor(
    readonly id: string,
    /** Every line that a stroke changes shows it. */
    private readonly sign: Sign,
    private readonly strokes: readonly Stroke[],
  ) {
    this.#history = new SweptHistory(strokes);
  }

  board(history: Range, live: readonly Line[]): Iterable<string> | undefined {
    return this.#history.survey(linesWith(this.sign, history), live);
  }

  pass(body: Range, mentions: number, bytes: () => Buffer): void {
    this.#history.patch(body, mentions, bytes);
  }

  *plan({ lines, skipped }: Session): Generator<Alteration> {
    // Only the skim tells that a uuid outlives the line that goes. What names it must then be left as it is.
    const outliving = skipped ? this.#history.outliving(lines) : new Set<string>();
    if (skipped && outliving.size) {
      this.#history = new SweptHistory(this.strokes, outliving);
      if (!skim(skipped, [], lines, this))
        throw new Refusal('the file changed while cdce was reading it; run the command again');
    }
    const history = skipped && this.#history.resultFor(skipped);
    const lineAt = (number: number) => new Line({ record: {} }, number - (skipped?.lineCount ?? 0));
    for (const done of this.#history.done) {
      const { stroke } = done;
      const { blocks = 0, first, stopped = [] } = history ? done : {};
      const live = stroke.find(lines);
      if (!blocks && !live.blocks.length) continue;
      const lost = new Map(Array.from(stopped, ([reason, numbers]) => [reason, numbers.map(lineAt)]));
      yield {
        line: first ? lineAt(first) : live.blocks[0]?.line,
        message: stroke.message,
        action: stroke.action(blocks + live.blocks.length),
        ...(lost.size > 0 && { stopped: lost }),
        apply(draft) {
          draft.history = history;
          live.apply(draft);
        },
      };
    }
  }
}
