import type { Media } from '../../session/record/media.ts';
import { PDF_PAGE_TOKENS } from '../../session/record/tokens.ts';

/** Far past any limit of the API's. A PDF can claim more than it has. */
const MOST_PAGES = 20_000;
const FIRST_PAGE = 3;

/** A PDF of empty pages, of about `size` bytes, cut off or marked as encrypted if the original is. */
export function blankPdf(
  { damaged, encrypted, tokens }: Media,
  count: number | undefined,
  size: number,
  tag: string,
): Buffer {
  // The token estimate counts the pages that show in the bytes, which in a compressed PDF are not all.
  const shown = Math.min(tokens / PDF_PAGE_TOKENS, MOST_PAGES);
  const pages = Array.from(
    { length: Math.min(count ?? shown, MOST_PAGES) },
    (_, at) => `<</Type/${at < shown ? 'Page' : 'P#61ge'}/Parent 2 0 R>>`,
  );
  const kids = pages.map((_, at) => `${FIRST_PAGE + at} 0 R`).join(' ');
  const objects = [
    '<</Type/Catalog/Pages 2 0 R>>',
    `<</Type/Pages/MediaBox[0 0 612 792]/Kids[${kids}]${count === undefined ? '' : `/Count ${count}`}>>`,
    ...pages,
  ];
  const lock = encrypted ? `/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<${'0'.repeat(64)}>/U<${'0'.repeat(64)}>>>` : '';
  let body = `%PDF-1.4\n%${tag}${' /Type/Page'.repeat(Math.max(0, shown - pages.length))}\n`;
  let table = `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n`;
  for (const [at, object] of objects.entries()) {
    table += `${String(body.length).padStart(10, '0')} 00000 n \n`;
    body += `${at + 1} 0 obj\n${object}\nendobj\n`;
  }
  const ending = (start: number) =>
    `${table}trailer\n<</Size ${objects.length + 1}/Root 1 0 R${lock}>>\nstartxref\n${start}\n${damaged ? '' : '%%EOF\n'}`;
  body = body.padEnd(size - ending(size).length, '\n');
  return Buffer.from(body + ending(body.length), 'latin1');
}
