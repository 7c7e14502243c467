import { hash } from 'node:crypto';

/** Never change this: imported sessions are recognised by their ids. */
const NAMESPACE = Buffer.from('7c1e5b0a4f3d4c6e9a52d0c3b8e1f476', 'hex');

/** A version 5 uuid: the same parts always give the same one, so that output does not depend on chance. */
export function deriveUuid(...parts: (string | number | undefined)[]): string {
  const hex = hash('sha1', Buffer.concat([NAMESPACE, Buffer.from(parts.join('\n'))]));
  const variant = '89ab'[Number.parseInt(hex.charAt(16), 16) & 3];
  return `${hex.slice(0, 8)}-${hex.slice(8, 12)}-5${hex.slice(13, 16)}-${variant}${hex.slice(17, 20)}-${hex.slice(20, 32)}`;
}

/** An id in the API's style, such as `msg_…` or `toolu_…`. */
export const apiId = (prefix: string, uuid: string) => `${prefix}_${uuid.replaceAll('-', '').slice(0, 24)}`;

export const isUuid = (text: string) => /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i.test(text);

const SLUG = { words: 5, length: 40 };

export const slugWords = (text: string): string[] =>
  text
    .normalize('NFKD')
    .toLowerCase()
    .replace(/[\u0300-\u036f]/g, '')
    .match(/[a-z0-9]+/g) ?? [];

/** Whether the title may have gone on after these words of a slug. */
export const isSlugCut = (stem: string) => stem.length >= SLUG.length || stem.split('-').length >= SLUG.words;

/** Unlike any other session's, since the client names plan files after it. */
export function deriveSlug(title: string, id: string): string {
  const stem = slugWords(title).slice(0, SLUG.words).join('-').slice(0, SLUG.length) || 'chat';
  return `${stem}-${deriveUuid('slug', id).slice(0, 8)}`;
}
