import type {
  Anonymized,
  Conversion,
  ConvertOptions,
  Diagnosis,
  FindOptions,
  FindResult,
  Moved,
  RepairResult,
  ScrubOptions,
  ScrubResult,
  ShowOptions,
  TrimResult,
  Undone,
  WithSubagents,
} from './api.ts';
import { diagnose as diagnoseInput } from './operations/diagnose.ts';
import { inputsOf, refusing } from './operations/library.ts';
import { withSubagents } from './operations/together.ts';
import { Refusal } from './session/refusal.ts';
import { termsOf } from './session/search/query.ts';
import { defaultConfigDir } from './store/layout.ts';

export type {
  Anonymized,
  Branch,
  Carried,
  Change,
  Conversion,
  ConvertOptions,
  Diagnosis,
  Difference,
  DiskUse,
  FieldChange,
  Finding,
  FindingPlace,
  FindOptions,
  FindResult,
  FoundSession,
  LeftOut,
  Match,
  Measure,
  Moved,
  Outcome,
  RepairResult,
  ScrubbedFile,
  ScrubbedSecret,
  ScrubOptions,
  ScrubResult,
  Severity,
  ShowOptions,
  StoredFile,
  TrimResult,
  Undone,
  Verdict,
  WithSubagents,
} from './api.ts';
export { Refusal };

/** A target as the commands take it (a path, an id or a title), or a file's bytes. Bytes in give bytes out, under `output`, and no file is written. */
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
  /** Say under `diff` which messages come back or go, and which fields change. */
  diff?: boolean;
  /** Write the result here, and leave the input alone. */
  out?: string;
  configDir?: string;
}

/** Says whether a session will resume whole, and why not. */
export const diagnose = (input: Input, options: DiagnoseOptions = {}): Promise<WithSubagents<Diagnosis>> =>
  refusing(input, options, () => withSubagents(inputsOf(input, options, true), (each) => diagnoseInput(each, options)));

/** Repairs a session. A file is replaced after a backup, as by `cdce fix`; a healthy one is not written. */
export const repair = (
  input: Input,
  options: DiagnoseOptions &
    WriteOptions & { leaf?: string; join?: boolean; parent?: string; dropMedia?: boolean | readonly number[] } = {},
): Promise<WithSubagents<RepairResult>> =>
  refusing(input, options, async () =>
    (await import('./operations/fix.ts')).repairSession(inputsOf(input, options), options),
  );

/** Removes flattened and signed thinking. */
export const stripThinking = (
  input: Input,
  options: WriteOptions & { flattenedOnly?: boolean } = {},
): Promise<WithSubagents<RepairResult>> =>
  refusing(input, options, async () =>
    (await import('./operations/strip-thinking.ts')).stripSession(inputsOf(input, options), options),
  );

/** Makes an over-long session fit. */
export const trim = (
  target: string,
  options: Omit<WriteOptions, 'out'> & { maxTokens?: number | string } = {},
): Promise<TrimResult> =>
  refusing(target, options, async () =>
    (await import('./operations/trim.ts')).trim(inputsOf(target, options)[0], options),
  );

/** Gives sessions, or a whole project, to the project at `cwd`. */
export const move = (
  targets: string | readonly string[],
  options: { cwd: string; dryRun?: boolean; configDir?: string },
): Promise<Moved[]> =>
  refusing(
    '',
    { ...options },
    async () => (await (await import('./operations/move/move.ts')).moveTargets([targets].flat(), { ...options })).moved,
  );

/** Erases the secrets of these sessions, or with `all` of every one, for good. */
export const scrub = (targets: string | readonly string[], options: ScrubOptions = {}): Promise<ScrubResult> =>
  refusing('', options, async () => (await import('./operations/scrub/scrub.ts')).scrub([targets].flat(), options));

/** Takes back cdce's last change to a session. */
export const undo = (
  target: string,
  { configDir = defaultConfigDir(), dryRun }: { dryRun?: boolean; configDir?: string } = {},
): Promise<Undone> =>
  refusing(target, { configDir }, async () => {
    const files = (await import('./operations/history.ts')).filesWithHistory(target, configDir);
    return (await import('./operations/undo.ts')).undo(files, { configDir, dryRun });
  });

/** The sessions in which all the words were said; with none, all sessions. Quotes, or one item of a list, make a phrase. */
export const find = (words: string | readonly string[] = '', options: FindOptions = {}): Promise<FindResult> =>
  refusing('', options, async () => {
    const found = await (await import('./operations/find/find.ts')).find(termsOf(words), options);
    return (await import('./report/found.ts')).withResumeCommands(found);
  });

/** A session as text, Markdown, HTML or JSON, for a person to read. */
export const show = (input: Input, options: ShowOptions = {}): Promise<string> =>
  refusing(input, options, async () => {
    const { rendered, UNPAINTED } = await import('./report/transcript/formats.ts');
    return (await import('./operations/show.ts')).withTranscript(
      inputsOf(input, options, true)[0],
      options,
      async (transcript) => [...(await rendered(transcript, { ...options, ...UNPAINTED }))].join(''),
    );
  });

/** Makes a copy with the session's faults and none of its content: a new file at `out`, or else bytes under `output`. */
export const anonymize = (input: Input, options: { out?: string; configDir?: string } = {}): Promise<Anonymized> =>
  refusing(input, options, async () =>
    (await import('./operations/anonymize.ts')).anonymize(inputsOf(input, options), options),
  );

/** Makes a session of one claude.ai chat. Where the input holds several, `chat` chooses by id or by words of the title or the text. */
export const convert = (input: Input, options: ConvertOptions & { chat?: string } = {}): Promise<Conversion> =>
  refusing(input, options, async () => (await import('./operations/import/convert-one.ts')).convertOne(input, options));
