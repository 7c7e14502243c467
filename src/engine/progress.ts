import { addTo } from '../session/groups.ts';
import type { Line } from '../session/record/line.ts';
import type { Session } from '../session/resume/session.ts';
import { commit } from './commit.ts';
import { Draft } from './draft.ts';
import { type Losses, lossesBetween } from './losses.ts';
import type { Found } from './step.ts';

const BY_ACCIDENT = 'rewound or compacted, and sent only because of the damage';

interface Release {
  /** In its first form. */
  line: Line;
  reason: string;
  by: Found;
}

/** A session on its way from one verified state to the next. It never changes; applying repairs makes a new one. */
export class Progress {
  #losses: Losses | undefined;

  private constructor(
    /** The last state that was verified. */
    readonly verified: Session,
    readonly session: Session,
    /** In the order of repair. */
    readonly repaired: readonly Found[],
    private readonly releases: readonly Release[],
  ) {}

  static from = (session: Session) => new Progress(session, session, [], []);

  async apply(problems: readonly Found[]): Promise<Progress> {
    const draft = new Draft(this.session);
    const releases = [...this.releases];
    for (const by of problems) {
      await by.repair?.apply(draft);
      for (const { line, reason } of draft.released.splice(0)) releases.push({ line: line.original, reason, by });
    }
    return new Progress(this.verified, commit(draft), [...this.repaired, ...problems], releases);
  }

  /** The messages that were lost since the last verified state, and that no repair accounts for. */
  get unmeant(): ReadonlySet<Line> {
    return this.#compare().unmeant;
  }

  /** Makes this the verified state, and notes on each repair what it stopped sending. Undefined if it lost anything else. */
  verify(): Progress | undefined {
    if (this.session === this.verified) return this;
    const { meant, unmeant } = this.#compare();
    if (unmeant.size) return undefined;
    const named = new Map(this.releases.map((release) => [release.line, release]));
    for (const line of meant) {
      const { by = this.repaired.at(-1), reason = BY_ACCIDENT } = named.get(line) ?? {};
      if (!by) continue;
      by.stopped ??= new Map();
      addTo(by.stopped, reason, line);
    }
    return new Progress(this.session, this.session, this.repaired, []);
  }

  #compare(): Losses {
    this.#losses ??= lossesBetween(this.verified, this.session, new Set(this.releases.map(({ line }) => line)));
    return this.#losses;
  }
}
