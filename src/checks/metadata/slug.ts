import { deriveSlug } from '../../session/record/ids.ts';
import type { Line } from '../../session/record/line.ts';
import { count } from '../../session/text/words.ts';
import { type Check, warning } from '../check.ts';

function commonest(lines: readonly Line[]): string | undefined {
  const counts = new Map<string, number>();
  for (const { slug } of lines) if (slug) counts.set(slug, (counts.get(slug) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1])[0]?.[0];
}

export const slug: Check = {
  id: 'slug',
  phase: 'metadata',
  summary: 'The session has one slug, and in imported history it is on every line.',
  cause:
    "Two sessions were joined, or a converter stamped only some lines. The client names a session's plan file after its slug. In native records a missing slug is normal, unless `--strict`.",
  repair: 'Stamps the commonest value on those lines.',
  clients: 'No effect on a resume in either tested client.',
  *find(session, { strict }) {
    const lines = strict ? session.lines : session.lines.filter((line) => session.isMain(line));
    const common = commonest(lines);
    const needsOne = (line: Line) =>
      strict ? line.isLink && line.uuid : session.imported.size && session.imported.has(line);
    const differing = lines.filter((line) => line.slug && line.slug !== common);
    const missing = lines.filter((line) => !line.slug && needsOne(line));
    for (const [affected, fault] of [
      [differing, 'a second slug'],
      [missing, 'no slug'],
    ] as const) {
      if (!affected.length) continue;
      const value = common ?? deriveSlug('session', session.nodes[0]?.line.uuid ?? '');
      yield warning(affected[0], `${fault} on ${count(affected.length, 'line')}`, {
        action: "stamp the session's slug",
        apply: (draft) => affected.map((line) => draft.set(line, { slug: value })),
      });
    }
  },
};
