import type { Session } from './session.ts';

/** Gateways and clouds wrap Anthropic's model names in their own, or use an alias. */
export const isAnthropicModel = (model: string) => /claude|anthropic|opus|sonnet|haiku|fable|^arn:/i.test(model);

/** The latest real reply came from another vendor's model, which may demand its thinking back. */
export function isWithAnotherVendor({ sent }: Session): boolean {
  const model = sent.findLast((line) => line.isReply && line.model && !line.isSynthetic)?.model;
  return model !== undefined && !isAnthropicModel(model);
}
