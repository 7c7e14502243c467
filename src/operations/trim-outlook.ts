import { dialogueBudget } from '../edits/trim/outlook.ts';
import { NEAR_SHARE, windowOf } from '../session/context/models.ts';
import { tokensOf } from '../session/context/size.ts';
import type { Session } from '../session/resume/session.ts';

export interface TrimOutlook {
  /** How full the context is, with the system prompt and tools where the API has counted them. */
  tokens: number;
  window: number;
  /** What `trim --max-tokens maxTokens` frees, with every prompt and reply kept. */
  frees: number;
  maxTokens: number;
}

/** Undefined unless the session nears a known window, and a trim that keeps its dialogue would help. It reads no line again. */
export function trimOutlook(session: Session, statedWindow?: number): TrimOutlook | undefined {
  const { least: window, isKnown } = statedWindow ? { least: statedWindow, isKnown: true } : windowOf(session);
  if (!isKnown || session.isSubagent) return undefined;
  const { sent } = session;
  const at = sent.findLastIndex((line) => line.usage && line.isRealReply);
  const size = tokensOf(session, sent);
  const tokens = Math.max(size, (sent[at]?.usage ?? 0) + tokensOf(session, sent.slice(at + 1)));
  if (tokens < window * NEAR_SHARE) return undefined;
  const budget = dialogueBudget(session);
  return budget && { tokens, window, frees: budget.tokens, maxTokens: budget.maxTokens };
}
