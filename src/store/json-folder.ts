import fs from 'node:fs';
import path from 'node:path';
import { asObject, type JsonObject, tryParse } from '../session/json.ts';
import { rename } from './rename.ts';

/** Undefined where the file is missing, unreadable or holds no object. */
export function readObject(file: string): JsonObject | undefined {
  try {
    return asObject(tryParse(fs.readFileSync(file, 'utf8').trim()));
  } catch {
    return undefined;
  }
}

/** A folder of small JSON files, one for each key, which several processes read and write without a lock. */
export class JsonFolder<Value extends object> {
  constructor(readonly folder: string) {}

  fileOf(key: string | number): string {
    return path.join(this.folder, `${key}.json`);
  }

  get(key: string | number): Value | undefined {
    return readObject(this.fileOf(key)) as Value | undefined;
  }

  entries(): [string, Value][] {
    return (fs.existsSync(this.folder) ? fs.readdirSync(this.folder) : []).flatMap((name) => {
      const key = path.basename(name, '.json');
      const value = key === name ? undefined : this.get(key);
      return value ? [[key, value] as [string, Value]] : [];
    });
  }

  /** Keys that `fields` leaves out keep their values. */
  update(key: string | number, fields: Value): void {
    const temporary = `${this.fileOf(key)}.${process.pid}.tmp`;
    fs.mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    fs.writeFileSync(temporary, JSON.stringify({ ...this.get(key), ...fields }), { mode: 0o600 });
    rename(temporary, this.fileOf(key));
  }

  delete(key: string | number): void {
    fs.rmSync(this.fileOf(key), { force: true });
  }
}
