import { asObject, isObject, type JsonObject, tryParse } from '../../json.ts';
import { fromBytes } from '../../text/bytes.ts';

/** What was found in broken text. */
export type Piece =
  /** A record, as one line of JSON: the original bytes wherever they were valid. */
  | { kind: 'whole'; raw: string; record: JsonObject; text: string }
  /** A record that has lost its start or its end. */
  | {
      kind: 'torn';
      raw: string;
      record: JsonObject;
      /** The keys that were open where it breaks off. Undefined where its end is there. */
      cutAt: string[] | undefined;
      /** Its words start in the middle. */
      lacksOpening: boolean;
    }
  | { kind: 'scrap'; raw: string };

const NESTED_TYPES = /^(text|image|document|message|base64|(redacted_)?thinking|\w*tool_(use|result|reference))$/;

/** Tells a line's record from an object nested in one. */
export const isRecord = (value: unknown): value is JsonObject =>
  isObject(value) &&
  ('parentUuid' in value ||
    (typeof value.type === 'string' &&
      !NESTED_TYPES.test(value.type) &&
      ['sessionId', 'leafUuid', 'messageId'].some((key) => key in value)));

export const parsed = (bytes: string) => asObject(tryParse(fromBytes(bytes)));

export function wholePiece(json: string, raw = json): Piece | undefined {
  const record = parsed(json);
  return isRecord(record) ? { kind: 'whole', raw: fromBytes(raw), record, text: fromBytes(json) } : undefined;
}
