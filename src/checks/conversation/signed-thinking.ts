import { removingThinking } from '../../engine/step.ts';
import { isThinking } from '../../session/record/api-blocks.ts';
import type { Block } from '../../session/record/block.ts';
import type { Session } from '../../session/resume/session.ts';
import { count, preview } from '../../session/text/words.ts';
import { type Check, type Context, error, warning } from '../check.ts';

/** Gateways and clouds wrap Anthropic's model names in their own, or use an alias. */
const ANTHROPIC_MODEL = /claude|anthropic|opus|sonnet|haiku|fable|^arn:|^<synthetic>$/i;
const REFUSED = 'the API answers "Invalid signature in thinking block"';

const STRICT_ONLY = 'in the file, and --strict allows none';

function faultOf(
  { line, blank, malformed }: Block,
  session: Session,
  { strict, recorded }: Context,
): string | undefined {
  if (blank || malformed) return `with no ${blank ? 'signature' : 'text field'}; ${REFUSED}`;
  if (line.model && !ANTHROPIC_MODEL.test(line.model)) return `signed by ${preview(line.model, 40)}; ${REFUSED}`;
  if (session.imported.has(line)) return `in imported history, where no signature holds; ${REFUSED}`;
  if (recorded) return 'in a session that ends on an API error about thinking';
  return strict ? STRICT_ONLY : undefined;
}

export const signedThinking: Check = {
  id: 'signed-thinking',
  phase: 'conversation',
  summary: 'No thinking block is one that the API would refuse.',
  cause:
    "A signature is valid only from Anthropic's API, and only for the conversation as it stood. Thinking that is imported, unsigned, from another vendor's model, or named by a recorded error fails every request. Native signed thinking is healthy, also with empty text; `--strict` allows none.",
  repair:
    'Removes those blocks and all signed thinking after them, and relinks around lines left empty. For an error that is not recorded in the file, run `cdce strip-thinking`.',
  clients:
    'Clients from 2.1.152 strip thinking and retry after a bad signature. "Cannot be modified" came mostly from a client bug, fixed in 2.1.156.',
  errors:
    /Invalid signature in thinking|Invalid data in redacted_thinking|thinking\.(signature|thinking): Field required|thinking or redacted_thinking|thinking block must contain thinking|thinking blocks? .*cannot be modified|bound to a different conversation/i,
  *find(session, context) {
    const byFault = new Map<string, Block[]>();
    for (const block of context.strict ? session.lines.flatMap((line) => line.blocks) : session.blocks) {
      const fault = isThinking(block) && faultOf(block, session, context);
      if (fault && !byFault.get(fault)?.push(block)) byFault.set(fault, [block]);
    }
    for (const [fault, blocks] of byFault) {
      const report = fault === STRICT_ONLY ? warning : error;
      yield report(blocks[0]?.line, `${count(blocks.length, 'thinking block')} ${fault}`, removingThinking(blocks));
    }
  },
};
