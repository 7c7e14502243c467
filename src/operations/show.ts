import { structuralSteps } from '../checks/plan.ts';
import { outlineOf } from '../engine/outline.ts';
import { examine } from '../engine/revise.ts';
import { readRange } from '../session/file/source.ts';
import { assertFitsHeap, COPIES } from '../session/heap.ts';
import { MIB } from '../session/limits.ts';
import { preview, size } from '../session/text/words.ts';
import { withSecretsMasked } from '../session/transcript/masked.ts';
import { type Transcript, transcriptOf } from '../session/transcript/transcript.ts';
import { type Input, type InputOptions, withSession } from './input.ts';

/** A session as a person reads it, with its structure repaired in memory. It stays readable only while `use` runs. */
export const withTranscript = <T>(
  input: Input,
  options: InputOptions & { isFolded?: boolean },
  use: (transcript: Transcript) => T | Promise<T>,
): Promise<T> =>
  withSession(input, true, options, async ({ session, subject, filing }) => {
    for (const { body, bytes } of session.lines)
      if (bytes > MIB && 'source' in body) assertFitsHeap('a line', readRange(body), COPIES.shown);
    const { title = '(no title)', id, project, bytes } = subject;
    const details = [id, project, size(bytes)].flatMap((detail) => detail || []);
    const outline = outlineOf(await examine(session, structuralSteps(filing)));
    return use(withSecretsMasked(transcriptOf(preview(title, 100), outline, details), options.isFolded));
  });
