import fs from 'node:fs';
import * as z from 'zod/mini';
import { tryParse } from '../session/json.ts';

const checksum = z.object({ size: z.number(), crc32: z.number() });
const relocation = z.object({ from: z.string(), to: z.string() });
const paths = z.array(z.string());

// Released formats of the undo record must stay readable: change them only by adding a version.
const common = { format: z.literal(1), command: z.string(), path: z.string(), time: z.string() };
export const format1Schema = z.union([
  z.object({ ...common, before: checksum, after: checksum }),
  z.object({ ...common, moved: z.array(relocation), edited: paths }),
]);

const writtenFile = {
  /** Where it was written, which is before any move. */
  path: z.string(),
  /** Lines appended to a session or a subagent's file need relinking when it is restored. */
  isSession: z.boolean(),
  /** Absent for a new file, as is `backup`. */
  before: z.optional(checksum),
  after: checksum,
  backup: z.optional(z.string()),
};

// In both, `from` and `to` are a folder as JSON text.
const promptMove = z.extend(relocation, { keys: z.array(z.string()) });
const entryMove = z.extend(relocation, {
  /** Where `to` had an entry already: the one that went, with its place, and that of `to` before and after. */
  merge: z.optional(
    z.object({
      at: z.number(),
      source: z.object({ lead: z.string(), key: z.string(), colon: z.string(), value: z.string() }),
      was: z.string(),
      merged: z.string(),
    }),
  ),
});

/** A change to `history.jsonl` or `.claude.json`. */
const patch = z.object({
  file: z.string(),
  /** If the file still has the first, it gets the second. */
  times: z.object({ from: z.number(), to: z.number() }),
  prompts: z.array(promptMove),
  entries: z.array(entryMove),
  isReversed: z.optional(z.boolean()),
});
const patchStep = z.extend(patch, { temporary: z.string() });

export const format2Schema = z.object({
  format: z.literal(2),
  command: z.string(),
  time: z.string(),
  /** By their paths before any move, each with the size of its backups, and any symbolic link that it was reached by. */
  sessions: z.array(z.object({ path: z.string(), bytes: z.number(), link: z.optional(z.string()) })),
  files: z.array(z.object(writtenFile)),
  moves: z.array(relocation),
  patches: z.optional(z.array(patch)),
  /** Those that the change made, parents first. */
  folders: paths,
  /** Those that it removed if they were left empty, with their permissions. */
  vacated: z.optional(z.array(z.object({ path: z.string(), mode: z.number() }))),
  /** The paths of the projects that a move concerned, before and after. */
  projects: z.optional(paths),
});

const write = z.object({
  ...writtenFile,
  temporary: z.string(),
  /** Of the file that is replaced. */
  stats: z.optional(z.object({ ino: z.number(), size: z.number(), mtimeMs: z.number() })),
});

const plan = z.object({
  /** Applied before the steps. */
  patches: z.optional(z.array(patchStep)),
  /** In order. Once the last has happened, the change counts as made. */
  steps: z.array(z.union([write, relocation])),
  /** Deleted once the change is made. */
  drops: paths,
  /** Folders that go then, if they are empty. */
  emptied: paths,
});

/** One line of a journal. */
export const journalSchema = z.partial(
  z.object({
    command: z.string(),
    /** Files, and then folders, that are about to be made, and that go if the change is rolled back. */
    scraps: paths,
    folders: paths,
    /** The folder of the change's backups. */
    backups: z.string(),
    plan,
    /** The old bytes of the file at `path` lie ready in `temporary`. */
    restoring: z.object({ path: z.string(), temporary: z.string() }),
    /** Whether a patch's new file lies ready in `temporary`. */
    patching: z.object({ temporary: z.string(), isStaged: z.boolean() }),
    /** `mixed`: rolled back, but for files that something else had changed. */
    outcome: z.enum(['finished', 'rolled back', 'mixed']),
    /** What to tell the user of those files. */
    exceptions: z.array(z.string()),
  }),
);

export type Relocation = z.infer<typeof relocation>;
export type PromptMove = z.infer<typeof promptMove>;
export type EntryMove = z.infer<typeof entryMove>;
export type Patch = z.infer<typeof patch>;
export type PatchStep = z.infer<typeof patchStep>;
export type Format2 = z.infer<typeof format2Schema>;
export type WrittenFile = Format2['files'][number];
export type Write = z.infer<typeof write>;
export type Plan = z.infer<typeof plan>;
export type JournalEntry = z.infer<typeof journalSchema>;

/** Undefined where the file is missing, unreadable or of another shape. */
export function readJson<T>(file: string, schema: z.ZodMiniType<T>): T | undefined {
  try {
    return schema.safeParse(tryParse(fs.readFileSync(file, 'utf8').trim())).data;
  } catch {
    return undefined;
  }
}
