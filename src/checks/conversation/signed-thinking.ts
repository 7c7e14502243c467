import { removingThinking } from '../../engine/step.ts';
import { addTo } from '../../session/groups.ts';
import { isThinking } from '../../session/record/api-blocks.ts';
import type { Block } from '../../session/record/block.ts';
import type { Session } from '../../session/resume/session.ts';
import { isForeignReply, isThinkingDemanded, isWithAnotherVendor } from '../../session/resume/vendor.ts';
import { count, preview } from '../../session/text/words.ts';
import { type Check, type Context, error, warning } from '../check.ts';

const REFUSED = 'the API answers "Invalid signature in thinking block"';

const STRICT_ONLY = 'in the file, and --strict allows none';

/** Says why a thinking block would be refused, where it would. */
function judge(session: Session, { strict, recorded }: Context): (block: Block) => string | undefined {
  const isDemanded = isThinkingDemanded(session);
  const isNamed = !isDemanded && recorded.some(({ subject }) => subject === 'thinking');
  // Other vendors check no signature of Anthropic's, and many write none.
  const isChecked = !isWithAnotherVendor(session);
  return ({ line, blank, malformed }) => {
    if (isChecked && (blank || malformed)) return `with no ${blank ? 'signature' : 'text field'}; ${REFUSED}`;
    if (isChecked && isForeignReply(line)) return `signed by ${preview(line.model ?? '', 40)}; ${REFUSED}`;
    if (!isDemanded && session.imported.has(line)) return `in imported history, where no signature holds; ${REFUSED}`;
    if (isNamed) return 'in a session that ends on an API error about thinking';
    return strict ? STRICT_ONLY : undefined;
  };
}

export const signedThinking: Check = {
  id: 'signed-thinking',
  phase: 'conversation',
  summary: 'No thinking block is one that the API would refuse.',
  cause:
    "A signature is valid only from Anthropic's API, and only for the conversation as it stood. Thinking that is imported or named by a recorded error fails every request. So does thinking that is unsigned or another vendor's, once the session has gone on with Claude; while it is with another vendor, which may demand its thinking back, it stays. Native signed thinking is healthy, also with empty text; `--strict` allows none.",
  repair:
    'Removes those blocks and all signed thinking after them, and relinks around lines left empty. For an error that is not recorded in the file, run `cdce strip-thinking`.',
  clients:
    'Clients from 2.1.152 strip thinking and retry after a bad signature. "Cannot be modified" came mostly from a client bug, fixed in 2.1.156.',
  subjects: ['thinking', 'thinking-first'],
  *find(session, context) {
    const thinking = (context.strict ? session.lines.flatMap((line) => line.blocks) : session.blocks).filter(
      isThinking,
    );
    if (!thinking.length) return;
    const faultOf = judge(session, context);
    const byFault = new Map<string, Block[]>();
    for (const block of thinking) {
      const fault = faultOf(block);
      if (fault) addTo(byFault, fault, block);
    }
    for (const [fault, blocks] of byFault) {
      const report = fault === STRICT_ONLY ? warning : error;
      yield report(blocks[0]?.line, `${count(blocks.length, 'thinking block')} ${fault}`, removingThinking(blocks));
    }
  },
};
