import { Refusal } from '../session/refusal.ts';

const CAUSES: Record<string, string> = {
  ENOENT: 'no such file or folder',
  ENOSPC: 'the disk is full',
  EDQUOT: 'the disk quota is used up',
  EFBIG: 'the file would pass the size that this system allows',
  EACCES: 'permission denied',
  EPERM: 'permission denied',
  EROFS: 'the file system is read-only',
  ELOOP: 'symbolic links form a loop',
  EISDIR: 'it is a folder',
  ENOTDIR: 'part of the path is not a folder',
  EEXIST: 'something else already has that name',
  ENAMETOOLONG: 'the name is too long',
  EBUSY: 'another program holds it open',
};

export const codeOf = (error: unknown) => (error as NodeJS.ErrnoException | undefined)?.code;

/** One line for the user. `subject` is the path that they know the trouble by. */
export function describeFailure(error: unknown, subject?: string): string {
  if (error instanceof Refusal) return error.message;
  const { code = '', path, message = String(error), syscall } = (error ?? {}) as NodeJS.ErrnoException;
  const cause = CAUSES[code] ?? (syscall ? message : `unexpected error: ${message}`);
  return CAUSES[code] && path && path !== subject ? `${cause}: ${path}` : cause;
}

/** Runs `action`; undefined where what it looks for does not exist. */
export function ifExists<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch (error) {
    if (codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR') return undefined;
    throw error;
  }
}
