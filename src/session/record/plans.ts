import { EMPTIED, each, KEPT, planOf, REPEATED, WEIGHED } from '../file/sketch/plan.ts';

const BLOCK_FIELDS = {
  ...each('type name', REPEATED),
  ...each('thinking signature', planOf({ text: 'weighed' })),
  input: planOf({ others: WEIGHED }),
};

const BLOCK = planOf({
  fields: { ...BLOCK_FIELDS, content: planOf({ text: 'weighed', items: planOf({ fields: BLOCK_FIELDS }) }) },
});

const USAGE_FIGURES = 'input_tokens output_tokens cache_creation_input_tokens cache_read_input_tokens';

const MESSAGE = planOf({
  fields: {
    ...each('type role stop_reason stop_sequence stop_details context_management', null),
    model: REPEATED,
    content: planOf({ items: BLOCK }),
    usage: planOf({ fields: each(USAGE_FIGURES, KEPT), others: null }),
  },
});

/** All that `Line` takes its facts from. A field has to stay off the lists of those left out for `Line` to see it. */
export const FACTS = planOf({
  fields: {
    ...each('cwd sessionId version gitBranch userType entrypoint requestId promptId permissionMode data', null),
    ...each('type subtype slug', REPEATED),
    message: MESSAGE,
    content: WEIGHED,
    snapshot: planOf({ fields: { messageId: KEPT }, others: null }),
    toolUseResult: planOf({
      text: 'emptied',
      fields: each('originalFile oldString', EMPTIED),
      others: null,
      items: EMPTIED,
    }),
  },
});
