import { asBytes } from '../../session/text/bytes.ts';

export interface Splice {
  start: number;
  end: number;
  text: string;
}

export const asJsonBytes = (text: string) => asBytes(JSON.stringify(text).slice(1, -1));

/** The text in parts, with the splices made. Of two that overlap, the first counts. */
export function* spliced(text: string, splices: readonly Splice[]): Generator<string> {
  let done = 0;
  for (const splice of splices) {
    if (splice.start < done) continue;
    yield* [text.slice(done, splice.start), splice.text];
    done = splice.end;
  }
  yield text.slice(done);
}
