import { asArray, asString, isObject, type JsonObject } from '../../session/json.ts';
import { blocksOf } from './content.ts';
import type { Message } from './schema.ts';

/** A file that a reply handed over. */
export interface Delivery {
  /** Its path in the sandbox, or else its name. */
  path: string;
  uuid: string | undefined;
}

export const isResource = (item: JsonObject) => item.type === 'local_resource';

/** The files that `present_files` and `SendUserFile` handed over, in order. */
export function deliveriesOf(messages: readonly Message[]): Delivery[] {
  const deliveries: Delivery[] = [];
  for (const message of messages) {
    for (const block of blocksOf(message)) {
      if (block.type !== 'tool_result') continue;
      const resources = asArray(block.content).filter((item) => isObject(item) && isResource(item));
      if (!resources.length && !block.file_deliveries) continue;
      for (const item of [...resources, ...asArray(block.file_deliveries)].filter(isObject)) {
        const uuid = asString(item.file_uuid ?? item.uuid);
        const path = [item.file_path, item.path, item.file_name, item.filename, item.name, uuid]
          .map(asString)
          .find(Boolean);
        if (path) deliveries.push({ path, uuid });
      }
    }
  }
  return deliveries;
}
