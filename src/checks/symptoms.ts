import type { Topic } from './check.ts';
import { TOPICS } from './topics.ts';

/** What people say that they see, with its causes, likeliest first. */
const SYMPTOMS: [RegExp, string[]][] = [
  [
    /\b(not|n.?t|cannot|no longer|missing|gone|hidden)\b.*\b(list|picker)\b|(not|n.t) (show(n|ing)?|appear(ing)?|listed)\b|n.?t (show|appear|list|see|find)\b.*\b(resume|list|picker|session|chat|conversation)|(list|picker) is empty/i,
    ['picker', 'project-folder', 'retention'],
  ],
  [
    /\b(moved?|moving|renam\w+)\b.*\b(folder|director|project|repo)|\b(folder|directory|project|repo)\b.*\b(moved|renamed)/i,
    ['project-folder'],
  ],
  [
    /forg[eo]t|amnesia|(not|n.t|nothing) remember|remembers? nothing|no memory|(lost|loses?|losing|missing) (\w+ ){0,3}(context|memory|messages)|(context|messages|half).{0,30}(lost|missing|gone)|only (shows?|loads?|has) the (last|first)/i,
    ['parent-chain', 'compaction', 'stranded-reply', 'branches'],
  ],
  [
    /wrong (branch|conversation|point|place)|(old|older|earlier) (point|state|version|branch)|(went|goes|jump\w*|roll\w*) back|(latest|last|recent) (messages|repl\w+|work)/i,
    ['leaf-pointer', 'branches', 'stranded-reply'],
  ],
  [
    /disappear|vanish|\bgone\b|deleted|wiped|\b(lost|missing)\b.*(session|conversation|chat|history)|(session|conversation|chat|history).*\b(lost|missing)\b/i,
    ['retention', 'project-folder', 'picker'],
  ],
  [/(session|conversation|chat|resume).*\b(empty|blank)\b/i, ['no-conversation', 'parent-chain', 'broken-lines']],
  [
    /\bcompact\w*\b.*(at once|immediately|right away|every|loop|fail)|(keeps?|always|immediately) (auto.?)?compact|context (is )?full/i,
    ['stale-usage', 'context-size'],
  ],
  [/\bhang(s|ing)?\b|freez|frozen|\bslow\b|takes forever/i, ['bulk', 'parent-chain']],
  [/crash|(won.?t|can.?t|cannot|does.?n.?t|not) (resume|open|load)/i, ['record-shape', 'tool-display', 'broken-lines']],
  [/stuck|bricked|same error|every (message|prompt|request)/i, ['recorded-error']],
];

/** What a complaint in plain words points to, likeliest first. */
export function topicsOfSymptom(words: string): Topic[] {
  const [, ids = []] = SYMPTOMS.find(([pattern]) => pattern.test(words)) ?? [];
  return ids.flatMap((id) => TOPICS.filter((topic) => topic.id === id));
}
