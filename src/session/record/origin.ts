import { asObject } from '../json.ts';
import type { Line } from './line.ts';
import { ORIGIN_KEY } from './record.ts';

/** The mark on a line that cdce imported. docs/importing.md has the format. */
export const originOf = (line: Line) => (line.isMarked ? asObject(line.peek()[ORIGIN_KEY]) : undefined);

/** A line in which an import tells the model of the chat's project, or of where its files are. */
export const isBriefing = (line: Line) => line.isMeta && originOf(line)?.briefing !== undefined;
