import type { Repair } from '../../engine/step.ts';
import type { Block } from '../../session/record/block.ts';
import { citationsAsLinks } from '../../session/text/readable.ts';
import { preview } from '../../session/text/words.ts';

export const keyList = (keys: Iterable<string>) => preview([...new Set(keys)].join(', '), 80);

export const removingKeys = (strays: readonly (readonly [Block, readonly string[]])[]): Repair => ({
  action: `remove ${keyList(strays.flatMap(([, keys]) => keys))}`,
  apply(draft) {
    for (const [block, keys] of strays) {
      draft.updateBlock(block, (value) => {
        if (block.type === 'text' && keys.includes('citations')) citationsAsLinks(value);
        for (const key of keys) delete value[key];
      });
    }
  },
});
