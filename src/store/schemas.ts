import fs from 'node:fs';
import * as z from 'zod/mini';
import { tryParse } from '../session/json.ts';

export const settingsSchema = z.object({ cleanupPeriodDays: z.optional(z.number()) });

/** What a running client writes to `sessions/<pid>.json`. */
export const clientSchema = z.object({
  pid: z.number(),
  sessionId: z.string(),
  startedAt: z.catch(z.optional(z.number()), undefined),
  procStart: z.optional(z.unknown()),
  pidDomain: z.catch(z.optional(z.string()), undefined),
});

const checksum = z.object({ size: z.number(), crc32: z.number() });
const common = { format: z.literal(1), command: z.string(), path: z.string(), time: z.string() };

/** An undo record. Released formats must stay readable: change it only by adding a version. */
export const undoSchema = z.union([
  z.object({ ...common, before: checksum, after: checksum }),
  z.object({ ...common, moved: z.array(z.object({ from: z.string(), to: z.string() })), edited: z.array(z.string()) }),
]);

export type Checksum = z.infer<typeof checksum>;
export type UndoRecord = z.infer<typeof undoSchema>;

/** Undefined where the file is missing, unreadable or of another shape. */
export function readJson<T>(file: string, schema: z.ZodMiniType<T>): T | undefined {
  try {
    return schema.safeParse(tryParse(fs.readFileSync(file, 'utf8').trim())).data;
  } catch {
    return undefined;
  }
}
