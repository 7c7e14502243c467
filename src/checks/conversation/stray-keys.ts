import type { Repair } from '../../engine/step.ts';
import { asArray } from '../../session/json.ts';
import { textBlock } from '../../session/record/api-blocks.ts';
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
        if (keys.includes('is_error') && block.isError)
          value.content = [
            textBlock('The tool failed:'),
            ...(typeof value.content === 'string' ? [textBlock(value.content)] : asArray(value.content)),
          ];
        for (const key of keys) delete value[key];
      });
    }
  },
});
