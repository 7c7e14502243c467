import { inflateSync } from 'node:zlib';
import { PDFDict, PDFName, PDFNumber, PDFParser, PDFRawStream } from 'pdf-lib';
import { MIB } from '../limits.ts';

const entry = (dict: PDFDict, key: string) => dict.lookup(PDFName.of(key));
const has = (dict: PDFDict, key: string, name: string) => entry(dict, key) === PDFName.of(name);

/** pdf-lib unpacks a stream to any size, so a small PDF could fill the memory. */
class BoundedParser extends PDFParser {
  #room = 64 * MIB;

  protected override parseDictOrStream() {
    const object = super.parseDictOrStream();
    if (!(object instanceof PDFRawStream)) return object;
    const { dict, contents } = object;
    if (!entry(dict, 'Filter') || !(has(dict, 'Type', 'ObjStm') || has(dict, 'Type', 'XRef'))) return object;
    const unpacked = inflateSync(contents, { maxOutputLength: this.#room });
    this.#room -= unpacked.length;
    dict.delete(PDFName.of('Filter'));
    return PDFRawStream.of(dict, unpacked);
  }
}

/** The number of pages, or undefined where the PDF cannot be parsed. Import this lazily: the parser is large. */
export async function countPages(bytes: Buffer): Promise<number | undefined> {
  try {
    const context = await new BoundedParser(bytes, Number.POSITIVE_INFINITY).parseDocument();
    const catalog = context.lookup(context.trailerInfo.Root);
    const tree =
      catalog instanceof PDFDict
        ? entry(catalog, 'Pages')
        : context
            .enumerateIndirectObjects()
            .find(([, object]) => object instanceof PDFDict && has(object, 'Type', 'Pages'))?.[1];
    const pages = tree instanceof PDFDict && entry(tree, 'Count');
    return pages instanceof PDFNumber ? pages.asNumber() : undefined;
  } catch {
    return undefined;
  }
}
