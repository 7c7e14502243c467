import path from 'node:path';

/** Tells by name alone which parts of an export hold no chats, so that those are never opened. */
const LOGIN_DATA = /^(users|login_history|light_metadata)(-\d+)?(\.json|\.zip)?$/;
const OTHER_PARTS =
  /^(projects|memories|design_chats|frames|feedback|claude_code_cloud|export_summary|chat-images)(-\d+)?(\.json|\.zip)?$/;
const FILE_FOLDERS = /^(files|media|artifacts|attachments|__MACOSX|\.\w.*)$/;

export const isLoginData = (file: string) => LOGIN_DATA.test(path.basename(file));
export const isManifest = (file: string) => /manifest.*\.json$/i.test(path.basename(file));
export const isChatFolder = (name: string) => !FILE_FOLDERS.test(name) && !OTHER_PARTS.test(name) && !isLoginData(name);

export function mayHoldChats(file: string): boolean {
  const name = path.basename(file);
  return /\.(json|zip)$/i.test(name) && !name.startsWith('._') && !OTHER_PARTS.test(name) && !isLoginData(name);
}
