import { masked } from '../session/secrets/mask.ts';
import { ACTIVE, withoutControls } from '../session/text/controls.ts';
import { currentShell } from './shell.ts';

/** Text from a session or a file name, made safe to print: it cannot steer a terminal, pass for a CI command, or show a secret. */
export const inert = (text: string) =>
  masked(text)
    .replace(ACTIVE, (character) => (/\s/.test(character) ? ' ' : '\ufffd'))
    .replace(/(?<!\w)::(?=[\w-]+(::| \S+=))|^(\s*)::/g, (mark) => mark.replace('::', ': :'))
    .replaceAll('##[', '## [');

/** The same for a passage, which keeps its lines, and names such as `std::io::Result`. */
export const inertPassage = (text: string) =>
  withoutControls(text)
    .replace(/^([^\S\n]*):(?=:[\w-]+( .*)?::)/gm, '$1: ')
    .replaceAll('##[', '## [');

const hexBytes = (text: string) =>
  [...Buffer.from(text)].map((byte) => `\\x${byte.toString(16).padStart(2, '0')}`).join('');

/** One argument of a command for the user to paste. */
export function shellWord(word: string, shell = currentShell()): string {
  if (shell !== 'posix') {
    if (/^[\w./\\:-]+$/.test(word)) return word;
    // Double quotes work in both shells, but only PowerShell's single quotes stop its expansion.
    return shell === 'powershell' && /[$`"\u201c-\u201e]/.test(word)
      ? `'${inert(word).replace(/['\u2018-\u201b]/g, '$&$&')}'`
      : `"${inert(word)
          .replaceAll('"', '""')
          .replaceAll('%', shell === 'cmd' ? '"^%"' : '%')}"`;
  }
  if (/^[\w@%+=,./-]+$/.test(word)) return word;
  if (word.search(ACTIVE) >= 0)
    return `$'${word.replace(/[\\']/g, '\\$&').replace(ACTIVE, hexBytes).replace(/[:#]/g, hexBytes)}'`;
  return `'${word.replaceAll("'", "'\\''").replace(/:(?=:)|#(?=#\[)/g, "$&''")}'`;
}
