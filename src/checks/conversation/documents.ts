import type { Problem } from '../../engine/step.ts';
import { lowestLimit, type RecordedError } from '../../session/api-error/api-error.ts';
import { complaintOf } from '../../session/api-error/media.ts';
import { API } from '../../session/limits.ts';
import type { Block } from '../../session/record/block.ts';
import { PDF } from '../../session/record/media.ts';
import type { Session } from '../../session/resume/session.ts';
import { size } from '../../session/text/words.ts';
import { type Check, error, type SaveMedia } from '../check.ts';
import { bytesOf, mediaProblems, relabelling, takingOut } from './media.ts';

const pageCounts = new WeakMap<Block, number>();

async function pagesOf(block: Block): Promise<number> {
  const { countPages } = await import('../../session/record/pdf-pages.ts');
  const pages = pageCounts.get(block) ?? (await countPages(bytesOf(block))) ?? 0;
  pageCounts.set(block, pages);
  return pages;
}

/** Newest first, so that the oldest give way at the page limit. */
async function faultsOf(all: Block[], errors: RecordedError[], session: Session, save: SaveMedia | undefined) {
  const isTooLarge = errors.some((other) => ['count', 'size'].includes(complaintOf(other)));
  const statedPages = lowestLimit(errors, 'pages') ?? (isTooLarge ? API.safePdfPages : API.pdfPages);
  const maxBytes = lowestLimit(errors, 'bytes') ?? Number.POSITIVE_INFINITY;
  const problems: Problem[] = [];
  let pages = 0;
  for (const block of all.toReversed()) {
    const { line, media } = block;
    const refuse = (reason: string) =>
      problems.push(error(line, `a document is refused by the API: ${reason}`, takingOut(block, reason, save)));
    if (block.malformed) refuse('it has no source');
    else if (!media) continue;
    else if (!media.type) refuse('it is not a PDF');
    else if (media.damaged) refuse('it is cut off');
    else if (media.encrypted) refuse('it is encrypted');
    else if (block.length > maxBytes) refuse(`it is over ${size(maxBytes)}`);
    else {
      const limit = session.imported.has(line) ? Math.min(statedPages, API.safePdfPages) : statedPages;
      const own = media.type === PDF ? await pagesOf(block) : 0;
      if (pages + own > limit) {
        refuse(`it takes the request past ${limit} pages`);
        continue;
      }
      pages += own;
      if (media.type !== PDF || media.label !== PDF || !media.cleanBase64)
        problems.push(
          error(
            line,
            'a document is wrongly labelled or encoded, which the API refuses',
            relabelling(block, media.type),
          ),
        );
    }
  }
  return problems;
}

export const documents: Check = {
  id: 'documents',
  phase: 'conversation',
  summary: 'Each PDF is a whole, unencrypted PDF, and together they are within the page limit.',
  cause:
    'A download that failed was stored as a PDF, or the PDF has a password or too many pages. The limit is 600 pages a request, 100 for an imported PDF, or what a recorded error states. Such an error can also say that the model takes no PDFs.',
  repair:
    'Corrects the label, keeps text as text, and otherwise saves the PDF in the folder of the session and puts its path in its place, oldest first.',
  clients: 'Both tested clients send it as it is. From 2.1.31 the client no longer stores an oversized PDF.',
  subjects: ['media'],
  media: 'document',
  find: (session, context) =>
    mediaProblems(session, context, 'document', (all, errors) => faultsOf(all, errors, session, context.saveMedia)),
};
