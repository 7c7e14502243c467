import { v5 } from 'uuid';

/** Never change this: imported sessions are recognised by their ids. */
const NAMESPACE = Buffer.from('7c1e5b0a4f3d4c6e9a52d0c3b8e1f476', 'hex');

/** The same parts always give the same uuid, so that output does not depend on chance. */
export const deriveUuid = (...parts: (string | number | undefined)[]) => v5(Buffer.from(parts.join('\n')), NAMESPACE);

/** An id in the API's style, such as `msg_…` or `toolu_…`. */
export const apiId = (prefix: string, uuid: string) => `${prefix}_${uuid.replaceAll('-', '').slice(0, 24)}`;

export const isUuid = (text: string) => /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i.test(text);

/** Unlike any other session's, since the client names plan files after it. */
export function deriveSlug(title: string, id: string): string {
  const words = title
    .normalize('NFKD')
    .toLowerCase()
    .replace(/[\u0300-\u036f]/g, '')
    .match(/[a-z0-9]+/g) ?? ['chat'];
  return `${words.slice(0, 5).join('-').slice(0, 40)}-${deriveUuid('slug', id).slice(0, 8)}`;
}
