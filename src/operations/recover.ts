import { graft } from '../engine/graft.ts';
import { serialize } from '../session/file/serialize.ts';
import { recover as recoverStore, type Store } from '../store/recover.ts';

/** `rewrite` changes the paths in appended lines, for a session that moves back. */
export const storeAt = (configDir: string, rewrite?: (text: string) => string): Store => ({
  configDir,
  graft: async (...parts) => serialize(await graft(...parts, rewrite)),
});

/** Finishes or rolls back the changes that were cut short, and says which. */
export const recover = (configDir: string): Promise<string[]> => recoverStore(storeAt(configDir));
