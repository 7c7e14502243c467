import { type Block, mediaIn } from '../record/block.ts';
import type { Line } from '../record/line.ts';
import type { Session } from '../resume/session.ts';
import type { ApiError } from './api-error.ts';
import { DOCUMENT, IMAGE, UNSUPPORTED } from './subject.ts';

export type MediaType = 'image' | 'document';

/** An error about media that names neither kind is about both. */
export function namesMedia({ text }: ApiError, type: MediaType): boolean {
  const [image, document] = [IMAGE.test(text), DOCUMENT.test(text)];
  return type === 'image' ? image || !document : document || !image;
}

/** The first that fits decides. `provable` is a fault that the bytes would show. */
const COMPLAINTS = [
  [
    'count',
    /too (many|much)|number of images|(at most|maximum of|up to) \d+ (PDF )?(image|page)|\d+ pages|数量|\d ?张/i,
  ],
  ['size', /exceed|too (large|big)|larger than|dimension|过大|太大|超过/i],
  [
    'provable',
    /does not match the provided|appears to be|media_type: Input should|cannot be empty|password|encrypted/i,
  ],
  [
    'unreadable',
    /(?<!input )format|corrupt|decod|pars(e|ing)|could not process|unable to process|not valid|too small|格式|解析/i,
  ],
  ['unsupported', UNSUPPORTED],
] as const;

export type Complaint = (typeof COMPLAINTS)[number][0] | 'unclear';

export function complaintOf({ text, limits }: ApiError): Complaint {
  if (limits.images === 0) return 'unsupported';
  return COMPLAINTS.find(([, pattern]) => pattern.test(text))?.[0] ?? 'unclear';
}

/** The images and PDFs that came after the last real reply and before this error: the API has never taken them. */
export function untriedMedia({ sent }: Session, error: Line): Block[] {
  const before = sent.slice(0, sent.lastIndexOf(error));
  return before.slice(before.findLastIndex((line) => line.isRealReply) + 1).flatMap((line) => mediaIn(line.blocks));
}
