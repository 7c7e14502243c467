import { Refusal } from '../session/refusal.ts';
import { codeOf, describeFailure } from '../store/failure.ts';
import { defaultConfigDir } from '../store/layout.ts';
import { statsOf } from '../store/open-file.ts';
import { hasPending } from '../store/pending.ts';
import { resolveOne } from '../store/targets.ts';
import type { Input } from './input.ts';

type Options = { configDir?: string | undefined };

/** A flag of an option that the library has too; or a quoted command or name, to leave alone. */
const FLAG =
  /`[^`]*`|"[^"]*"|(?<!\S)--(branch|chat|cwd|drop-media|files-dir|join|leaf|limit|max-tokens|out|parent|session-id|since|sort)(?![\w-])/g;

const namingOptions = (message: string) =>
  message.replace(FLAG, (found, flag?: string) =>
    flag ? `\`${flag.replace(/-(.)/g, (_, letter) => letter.toUpperCase())}\`` : found,
  );

/** Whatever the user can act on is thrown as a Refusal, a missing file or a full disk included. */
export async function refusing<T>(
  input: Input,
  { configDir = defaultConfigDir() }: Options,
  action: () => Promise<T>,
): Promise<T> {
  if (typeof input !== 'string' && !ArrayBuffer.isView(input))
    throw new TypeError('the input must be a string or a Uint8Array');
  try {
    // A read goes on where this fails; a write meets the same refusal at the lock.
    if (typeof input === 'string' && hasPending(configDir))
      await (await import('./recover.ts')).recover(configDir).catch(() => {});
    return await action();
  } catch (error) {
    if (error instanceof Refusal) error.message = namingOptions(error.message);
    throw codeOf(error)
      ? Object.assign(new Refusal(describeFailure(error)), { cause: error, code: codeOf(error) })
      : error;
  }
}

/** The session that a target stands for, then its subagents. A path that leads nowhere is left to fail as one. */
export function inputsOf<Target extends Input>(
  target: Target,
  { configDir = defaultConfigDir() }: Options,
  isLenient = false,
): [Target | string, ...string[]] {
  if (target === '-')
    throw new Refusal('the library does not read stdin (`-`); pass a path, or the bytes of a session');
  if (typeof target !== 'string' || (/\.jsonl?$/.test(target) && !statsOf(target))) return [target];
  return resolveOne(target, { configDir, isLenient });
}
