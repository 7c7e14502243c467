import { scanLines } from '../session/file/scan.ts';
import type { Range } from '../session/file/source.ts';
import { asString } from '../session/json.ts';
import { Session } from '../session/resume/session.ts';
import { applyDraft } from './apply.ts';
import { Draft } from './draft.ts';

/** The `old` session, followed by what was appended to its `changed` form. New lines hang from lines that `old` has. */
export function graft(old: Range, changed: Range, appended: Range): Session {
  const later = scanLines(appended);
  const draft = new Draft(new Session([...scanLines(old), ...later]));
  let former: Session | undefined;
  for (const line of later) {
    const passed = new Set<string>();
    let { parent } = line;
    while (parent && !draft.session.byUuid.has(parent) && !passed.has(parent)) {
      passed.add(parent);
      former ??= new Session(scanLines(changed));
      const gone = former.byUuid.get(parent)?.line;
      parent = gone?.parent ?? asString(gone?.peek().logicalParentUuid);
    }
    if (parent && parent !== line.parent) draft.set(line, { parentUuid: parent });
  }
  return applyDraft(draft).session;
}
