// The entries under `projects` in the client's `.claude.json`, edited as text so that the rest stays byte for byte.
import path from 'node:path';
import { isDeepStrictEqual as isSame } from 'node:util';
import { asArray, asObject, isObject, type JsonObject, tryParse } from '../session/json.ts';
import { Refusal } from '../session/refusal.ts';
import { spanAt } from '../session/text/json-text.ts';
import type { EntryMove } from './schemas.ts';

/** It lies in the config folder where `CLAUDE_CONFIG_DIR` is set, and otherwise beside it. Old clients named it differently. */
export const clientStateFiles = (configDir: string) => [
  path.join(configDir, '.claude.json'),
  path.join(configDir, '.config.json'),
  ...(path.basename(configDir) === '.claude' ? [`${configDir}.json`] : []),
];

/** The folders that have an entry. */
export function entryFolders(text: string, file: string): string[] {
  const state = text.trim() ? asObject(tryParse(text.trim())) : {};
  if (!state) throw new Refusal(`${file} is not valid JSON, so a project's entry in it cannot be moved`);
  return Object.keys(asObject(state.projects) ?? {});
}

/** One entry's text, in its parts. */
interface Member {
  lead: string;
  key: string;
  colon: string;
  value: string;
}

function withMembers(text: string, change: (members: Member[]) => void): string {
  const projects = spanAt(text, ['projects']);
  if (!projects?.children.length) return text;
  let from = projects.open + 1;
  const members = projects.children.map(({ start, open, end }) => {
    const key = text.slice(start, text.lastIndexOf('"', open - 1) + 1);
    const lead = text.slice(from, start).replace(/^\s*,/, '');
    from = end;
    return { lead, key, colon: text.slice(start + key.length, open), value: text.slice(open, end) };
  });
  change(members);
  const body = members.map(({ lead, key, colon, value }) => lead + key + colon + value).join(',');
  return text.slice(0, projects.open + 1) + body + text.slice(from);
}

/** Each setting of `own` stays. Lists gain the other's items, and tables such as `mcpServers` its other names. */
function union(own: JsonObject, other: JsonObject): JsonObject {
  const lacking = (a: JsonObject, b: JsonObject) => Object.entries(b).filter(([key]) => !Object.hasOwn(a, key));
  const joined = Object.entries(own).map(([key, mine]) => {
    if (Array.isArray(mine))
      return [key, [...mine, ...asArray(other[key]).filter((item) => !mine.some((one) => isSame(one, item)))]];
    return [key, isObject(mine) ? { ...mine, ...Object.fromEntries(lacking(mine, asObject(other[key]) ?? {})) } : mine];
  });
  return Object.fromEntries([...joined, ...lacking(own, other)]);
}

/** `now` without what a merge added to `was`, as far as that has not been changed since. */
function without(now: unknown, was: unknown, merged: unknown): unknown {
  if (isSame(now, merged)) return was;
  const holds = (list: unknown, item: unknown) => asArray(list).some((one) => isSame(one, item));
  if (Array.isArray(now)) return now.filter((item) => holds(was, item) || !holds(merged, item));
  if (!isObject(now) || !isObject(was)) return now;
  return Object.fromEntries(
    Object.entries(now).map(([key, value]) => [key, without(value, was[key], asObject(merged)?.[key])]),
  );
}

function setValue(member: Member, value: unknown): void {
  if (isSame(value, JSON.parse(member.value))) return;
  const [lineBreak = '', indent = ''] = /\r?\n([ \t]*)$/.exec(member.lead) ?? [];
  member.value = JSON.stringify(value, null, indent.slice(indent.length / 2)).replaceAll('\n', lineBreak);
}

const named = (members: Member[], key: string) => members.findLast((one) => JSON.parse(one.key) === JSON.parse(key));
const settingsOf = ({ value }: Member) => asObject(JSON.parse(value)) ?? {};

function moveOne(members: Member[], { from, to }: EntryMove): EntryMove | [] {
  const [source, target] = [named(members, from), named(members, to)];
  if (!source) return [];
  const move = { from: source.key, to };
  if (!target) {
    source.key = to;
    return move;
  }
  const [at, was] = [members.indexOf(source), target.value];
  members.splice(at, 1);
  setValue(target, union(settingsOf(target), settingsOf(source)));
  return { ...move, merge: { at, source, was, merged: target.value } };
}

function moveOneBack(members: Member[], { from, to, merge }: EntryMove): void {
  if (!merge) return void moveOne(members, { from: to, to: from });
  const [target, since] = [named(members, to), named(members, from)];
  if (target?.value === merge.merged) target.value = merge.was;
  else if (target) setValue(target, without(settingsOf(target), JSON.parse(merge.was), JSON.parse(merge.merged)));
  if (since) setValue(since, union(settingsOf(since), settingsOf(merge.source)));
  else members.splice(merge.at, 0, { ...merge.source });
}

/** Gives entries to other folders, in order. Returns the moves with all that it takes to undo them. */
export function moveEntries(text: string, wanted: readonly EntryMove[]): { text: string; moves: EntryMove[] } {
  let moves: EntryMove[] = [];
  const moved = withMembers(text, (members) => {
    moves = wanted.flatMap((move) => moveOne(members, move));
  });
  return { text: moved, moves };
}

/** Takes the moves back, and keeps what has changed since. */
export const moveEntriesBack = (text: string, moves: readonly EntryMove[]) =>
  withMembers(text, (members) => {
    for (const move of moves.toReversed()) moveOneBack(members, move);
  });

/** The MCP servers that both entries of a merge define, in different ways. */
export function rivalServers({ merge }: EntryMove): string[] {
  const [old = {}, kept = {}] = [merge?.source.value, merge?.merged].map((text) =>
    asObject(asObject(tryParse(text ?? ''))?.mcpServers),
  );
  return Object.keys(old).filter((name) => !isSame(old[name], kept[name]));
}
