import * as z from 'zod/mini';
import type { ProjectSummary } from '../../api.ts';
import { isObject, type JsonObject } from '../../session/json.ts';
import { Refusal } from '../../session/refusal.ts';
import { preview } from '../../session/text/words.ts';
import { label } from './schema.ts';

const text = z.nullish(z.string());
const entries = <T extends z.ZodMiniType>(entry: T) => z.nullish(z.array(z.nullable(entry)));

const projectSchema = z.object({
  uuid: label,
  name: label,
  description: text,
  prompt_template: text,
  docs: entries(z.object({ uuid: label, filename: label, file_name: label, content: text })),
  files: entries(z.object({ file_uuid: label, uuid: label, file_name: label })),
  /** From the `grab` snippet: the lists that it could not fetch. */
  cdce_missing: z.catch(z.nullish(z.array(z.string())), undefined),
});

export interface Project {
  id: string;
  name: string;
  description: string;
  instructions: string;
  /** Those with no `content` are files, to be found by their uuid. */
  documents: { uuid: string | undefined; name: string; content: string | undefined }[];
  /** It has documents that are not even listed. */
  isPartial: boolean;
  fields: JsonObject;
}

export const isProject = (value: unknown): value is JsonObject =>
  isObject(value) &&
  !('chat_messages' in value) &&
  ('prompt_template' in value || ('docs' in value && 'uuid' in value));

export function parseProject(value: unknown): Project {
  const parsed = projectSchema.safeParse(value);
  if (!parsed.success)
    throw new Refusal(
      `the project cannot be read: ${parsed.error.issues[0]?.path.join('.') || 'it'} has an unexpected type`,
    );
  const { uuid, name, description, prompt_template, docs, files, cdce_missing } = parsed.data;
  const documents = [
    ...(docs ?? []).flatMap((doc) =>
      doc ? { uuid: doc.uuid, name: doc.filename || doc.file_name, content: doc.content ?? undefined } : [],
    ),
    ...(files ?? []).flatMap((file) =>
      file ? { uuid: file.file_uuid ?? file.uuid, name: file.file_name, content: undefined } : [],
    ),
  ];
  return {
    id: uuid?.trim().toLowerCase() ?? '',
    name: preview(name ?? '', 200) || 'Untitled project',
    description: description?.trim() ?? '',
    instructions: prompt_template?.trim() ?? '',
    documents: documents.map((each) => ({ ...each, uuid: each.uuid ?? undefined, name: each.name || 'untitled.txt' })),
    isPartial: Boolean(cdce_missing?.length),
    fields: value as JsonObject,
  };
}

export const summaryOf = ({ id, name, documents }: Project): ProjectSummary => ({
  id,
  name,
  documents: documents.length,
});
