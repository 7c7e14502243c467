import { API } from '../../session/limits.ts';
import { PDF } from '../../session/record/media.ts';
import { type Check, error } from '../check.ts';
import { placeholder, relabelling } from './media.ts';

export const documents: Check = {
  id: 'documents',
  phase: 'conversation',
  summary: 'Each PDF is a whole, unencrypted PDF, and together they are within the page limit.',
  cause:
    'A download that failed was stored as a PDF, or the PDF has a password or too many pages. The limit is 600 pages a request, and 100 where a recorded error says so or the PDF is imported.',
  repair: 'Corrects the label, keeps text as text, and otherwise puts a placeholder in its place, oldest first.',
  clients: 'Both tested clients send it as it is. From 2.1.31 the client no longer stores an oversized PDF.',
  errors: /PDF (too large|is password|file was not valid|specified)|pdf\.source|PDF pages/i,
  *find(session, { recorded }) {
    let pages = 0;
    for (const block of session.blocks.filter(({ type }) => type === 'document').reverse()) {
      const { line, media } = block;
      const unusable = (reason: string) =>
        error(line, `a document is refused by the API: ${reason}`, placeholder(block, reason));
      const pageLimit =
        /too large|pages/i.test(recorded?.text ?? '') || session.imported.has(line) ? API.safePdfPages : API.pdfPages;
      if (block.malformed) yield unusable('it has no source');
      else if (!media) continue;
      else if (!media.type) yield unusable('it is not a PDF');
      else if (media.damaged) yield unusable('it is cut off');
      else if (media.encrypted) yield unusable('it is encrypted');
      else if (pages + media.pages > pageLimit) yield unusable(`it takes the request past ${pageLimit} pages`);
      else if (media.type !== PDF || media.label !== PDF || !media.cleanBase64)
        yield error(
          line,
          'a document is wrongly labelled or encoded, which the API refuses',
          relabelling(block, media.type),
        );
      else pages += media.pages;
    }
  },
};
