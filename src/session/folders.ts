// The folders that sessions ran in, as text: they may be gone, or be those of another system.

export const isWindowsPath = (folder: string) => /^([A-Za-z]:([\\/]|$)|\\\\)/.test(folder);

export const segmentsOf = (folder: string) => folder.split(isWindowsPath(folder) ? /[\\/]/ : '/').filter(Boolean);

/** The names that lead from `folder` down to `inner`: none for the folder itself, and undefined where it is not inside. */
export function below(folder: string, inner: string): string[] | undefined {
  const isWindows = isWindowsPath(folder);
  if (isWindows ? !isWindowsPath(inner) : !inner.startsWith('/')) return undefined;
  const plain = (name = '') => (isWindows ? name.toLowerCase() : name).normalize();
  const [outer, names] = [segmentsOf(folder), segmentsOf(inner)];
  return outer.every((name, at) => plain(name) === plain(names[at])) ? names.slice(outer.length) : undefined;
}

/** A folder, and then those above it. */
export function* upFrom(folder: string): Generator<string> {
  const last = isWindowsPath(folder) ? /[\\/][^\\/]*$/ : /\/[^/]*$/;
  for (let above = folder; above; above = last.test(above) ? above.replace(last, '') : '') yield above;
}

/** A path's new place, or undefined where it stays. */
export type Placing = (path: string) => string | undefined;

export const nowhere: Placing = () => undefined;

/** For a folder that has become `to`. Where that lies inside it, what is there already stays. */
export function placing(from: string, to: string): Placing {
  const slash = isWindowsPath(to) ? '\\' : '/';
  const isInward = Boolean(below(from, to)?.length);
  return (path) => {
    const names = isInward && below(to, path) ? undefined : below(from, path);
    const place = names?.length ? [to.replace(/[\\/]$/, ''), ...names].join(slash) : names && to;
    return place === path ? undefined : place;
  };
}

/** For a folder in a worktree that the client made: the repository, and the worktree's name and folder. */
export function worktreeOf(folder: string): { repository: string; name: string; root: string } | undefined {
  const [root, repository, name] = /^(.+?)[\\/]\.claude[\\/]worktrees[\\/]([^\\/]+)/.exec(folder) ?? [];
  return root && repository && name ? { repository, name, root } : undefined;
}
