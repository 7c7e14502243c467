import path from 'node:path';
import type { RepairResult } from '../api.ts';
import { checkSteps } from '../checks/plan.ts';
import { defaultBudget } from '../edits/trim/budget.ts';
import { assertBudget, trimEdit } from '../edits/trim/trim.ts';
import { examine, revise } from '../engine/revise.ts';
import { DEFAULT_MAX_TOKENS } from '../session/limits.ts';
import { shortId } from '../session/text/words.ts';
import { companionDir } from '../store/layout.ts';
import { transcriptFiles } from '../store/transcript.ts';
import { deliver, type WriteOptions } from './deliver.ts';
import { withSession } from './input.ts';

export interface TrimOptions extends WriteOptions {
  maxTokens?: number | undefined;
}

export async function trim(file: string, options: TrimOptions = {}): Promise<RepairResult> {
  assertBudget(options.maxTokens ?? DEFAULT_MAX_TOKENS);
  return withSession(file, false, options, async (loaded) => {
    const examined = await examine(loaded.session, checkSteps({}));
    const maxTokens = options.maxTokens ?? defaultBudget(examined.session);
    if (examined.session.tokens <= maxTokens) {
      const untouched = { session: loaded.session, repaired: [], remaining: examined.found };
      return deliver('trim', options, (delivery) => delivery.revision(loaded, untouched));
    }

    const folder = path.resolve(companionDir(file));
    const name = `transcript-${shortId(examined.session.leaf?.line.uuid ?? '').replace(/\W/g, '_')}.md`;
    const transcriptPath = path.join(folder, name);
    // The chain is revised first, so that the digest covers it all; the other checks then see only the copied tail.
    const revised = await revise(loaded.session, checkSteps({}), [trimEdit({ maxTokens, transcriptPath })]);
    const transcript = transcriptFiles(name, loaded.subject.title ?? 'Session', examined.session.sent);
    const result = await deliver('trim', options, (delivery) => delivery.revision(loaded, revised, transcript));
    if (!result.written) return result;
    return { ...result, remarks: [...(result.remarks ?? []), `The full transcript is in ${transcriptPath}`] };
  });
}
