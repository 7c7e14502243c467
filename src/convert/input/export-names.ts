import path from 'node:path';
import { isUuid } from '../../session/record/ids.ts';

/** A chat can be saved under any name, so names only say what is likely. Login data alone is never opened. */
const LOGIN_DATA = /^(users|login_history)\.json$/;
const LOGIN_PART = /^light_metadata(-\d+)?(\.zip)?$/;
const EXPORT_PART = /^(conversations(-\d+)?(\.json|\.zip)?|users\.json|login_history\.json)$/;
const PROJECT_PART = /(^|[\\/])(projects?(-\d+)?\.(json|zip)|projects(-\d+)?[\\/][^\\/]+)$/;
const OTHER_PART =
  /(^|[\\/])(memories|design_chats|frames|feedback|claude_code_cloud|voice_sessions|export_summary|chat-images)(-\d+)?(\.json$|\.zip$|[\\/])/;
const FILE_FOLDER = /^(files|media|artifacts|attachments|outputs|project)$/;
const HIDDEN_FOLDER = /^(__MACOSX|\.\w.*)$/;

/** The names that lie beside a file or a folder. */
export type Siblings = () => readonly string[];

export function isLoginData(name: string, siblings: Siblings): boolean {
  if (LOGIN_PART.test(name)) return true;
  return LOGIN_DATA.test(name) && siblings().some((other) => other !== name && EXPORT_PART.test(other));
}

export const isManifest = (file: string) => /manifest.*\.json$/i.test(path.basename(file));
export const isProjectPart = (file: string) => PROJECT_PART.test(file);
/** Other programs use this name too. */
export const isCommonName = (file: string) => path.basename(file) === 'project.json';

/** Whether a file near `input` may be a project of the same export. Any folder could be called `projects`. */
export function isProjectOf(input: string, relative: string): boolean {
  const { dir, name, ext } = path.parse(relative);
  const isExport = EXPORT_PART.test(path.basename(input)) || isManifest(input);
  return /^\.(json|zip)$/.test(ext) && isProjectPart(relative) && (!dir || isExport || isUuid(name));
}

export const isOtherPart = (file: string) => OTHER_PART.test(file);

/** The files of a chat are not searched for more chats. */
export const isChatFolder = (name: string, siblings: Siblings) =>
  !HIDDEN_FOLDER.test(name) &&
  !LOGIN_PART.test(name) &&
  !(FILE_FOLDER.test(name) && siblings().some((other) => /\.json$/i.test(other)));

export const mayHoldChats = (name: string, siblings: Siblings) =>
  /\.(json|zip)$/i.test(name) && !name.startsWith('._') && !isLoginData(name, siblings);

/** Projects are read first, so that each chat can be given its own. */
export const projectsFirst = <T>(items: readonly T[], nameOf: (item: T) => string) =>
  items.toSorted((a, b) => Number(isProjectPart(nameOf(b))) - Number(isProjectPart(nameOf(a))));
