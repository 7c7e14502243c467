import type { Conversion, ConvertOptions, Diagnosis, RepairResult } from './api.ts';
import { diagnose as diagnoseInput } from './operations/diagnose.ts';
import { Refusal } from './session/refusal.ts';
import { codeOf, describeFailure } from './store/failure.ts';
import { defaultConfigDir } from './store/layout.ts';
import { hasPending } from './store/pending.ts';

export type {
  Branch,
  Carried,
  Change,
  Conversion,
  ConvertOptions,
  Diagnosis,
  Finding,
  LeftOut,
  Measure,
  Outcome,
  RepairResult,
  Severity,
  Verdict,
} from './api.ts';
export { Refusal };

/** A file's path, or its bytes. Bytes in give bytes out, under `output`, and no file is written. */
export type Input = string | Uint8Array;

export interface DiagnoseOptions {
  /** Apply the five invariants in full, to every record. */
  strict?: boolean;
  /** Run only these checks. `repair` then acts on their notes too. */
  only?: readonly string[];
  ignore?: readonly string[];
  /** Default: `$CLAUDE_CONFIG_DIR`, else `~/.claude`. */
  configDir?: string;
}

export interface WriteOptions {
  dryRun?: boolean;
  /** Write the result here, and leave the input alone. */
  out?: string;
  configDir?: string;
}

/** Whatever the user can act on is thrown as a Refusal, a missing file or a full disk included. */
async function refusing<T>(
  input: Input,
  { configDir = defaultConfigDir() }: { configDir?: string | undefined },
  action: () => Promise<T>,
): Promise<T> {
  if (typeof input !== 'string' && !ArrayBuffer.isView(input))
    throw new TypeError('the input must be a path or a Uint8Array');
  try {
    // A read goes on where this fails; a write meets the same refusal at the lock.
    if (typeof input === 'string' && hasPending(configDir))
      await (await import('./operations/recover.ts')).recover(configDir).catch(() => {});
    return await action();
  } catch (error) {
    throw codeOf(error)
      ? Object.assign(new Refusal(describeFailure(error)), { cause: error, code: codeOf(error) })
      : error;
  }
}

/** Says whether a session will resume whole, and why not. */
export const diagnose = (input: Input, options: DiagnoseOptions = {}): Promise<Diagnosis> =>
  refusing(input, options, () => diagnoseInput(input, options));

/** Repairs a session. A file is replaced after a backup, as by `cdce fix`; a healthy one is not written. */
export const repair = (
  input: Input,
  options: DiagnoseOptions &
    WriteOptions & { leaf?: string; join?: boolean; parent?: string; dropMedia?: boolean | readonly number[] } = {},
): Promise<RepairResult> =>
  refusing(input, options, async () => (await import('./operations/fix.ts')).repair(input, options));

/** Removes flattened and signed thinking. */
export const stripThinking = (
  input: Input,
  options: WriteOptions & { flattenedOnly?: boolean } = {},
): Promise<RepairResult> =>
  refusing(input, options, async () => (await import('./operations/strip-thinking.ts')).stripThinking(input, options));

/** Makes a session of one claude.ai chat. Where the input holds several, `chat` chooses by id or by words of the title. */
export const convert = (input: Input, options: ConvertOptions & { chat?: string } = {}): Promise<Conversion> =>
  refusing(input, options, async () => (await import('./operations/import/convert-one.ts')).convertOne(input, options));
