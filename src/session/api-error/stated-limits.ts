/** The limits that an error states. */
export interface StatedLimits {
  /** The context window. */
  tokens: number | undefined;
  /** The part of the window that was asked for the reply. */
  replyTokens: number | undefined;
  bytes: number | undefined;
  pixels: number | undefined;
  images: number | undefined;
  pages: number | undefined;
}

/** Smaller numbers in an error are indexes and statuses. */
const SMALLEST_LIMIT = 1000;
const UNITS: Record<string, number> = { k: 1e3, m: 1e6, g: 1e9 };

/** The number that the first fitting pattern finds. `#` stands for it, and may carry a unit: 128k, 5 MB. */
function figure(text: string, least: number, ...patterns: string[]): number | undefined {
  for (const pattern of patterns) {
    const search = new RegExp(
      pattern.replace('#', String.raw`(?<![\w.])(?<digits>\d+(?:\.\d+)?)(?: ?(?<unit>[kmg])(?:i?b)?\b)?`),
      'gi',
    );
    for (const { groups } of text.matchAll(search)) {
      const amount = Number(groups?.digits) * (UNITS[groups?.unit?.toLowerCase() ?? ''] ?? 1);
      if (amount >= least) return amount;
    }
  }
  return undefined;
}

/** The words between a limit's name and its figure, as long as they do not turn to what was asked for, or by whom. */
const GAP = String.raw`(?:(?!requested|request (?:has|contains|is|was)|got|\bby\b|\b(?:id:?|user|account|project|org) \x23?\d|current|actual|但|当前|实际)[^\d.,;，。]){0,50}`;
const MOST = '(?:max|limit|at most|up to|上限|限制|最[大多])';

export function statedLimits(errorText: string): StatedLimits {
  const text = errorText.replace(/(?<=\d),(?=\d{3}\b)/g, '');
  const most = (least: number, unit: string) =>
    figure(text, least, `> ?#${unit}`, `${MOST}${GAP}#${unit}`, `#${unit} max`);
  return {
    tokens: figure(
      text,
      SMALLEST_LIMIT,
      '> ?#',
      String.raw`\[\d+, ?#\]`,
      '#(?: tokens?)? max',
      `(?:context.?(?:length|window|size)|n_ctx|上下文|контекст|context[oe]|Kontext)${GAP}#`,
      `${MOST}(?!_tokens)${GAP}#`,
    ),
    replyTokens: figure(
      text,
      1,
      '# (?:tokens )?(?:in|for) the (?:completion|output)',
      String.raw`\+ # ?>`,
      '# output tokens',
    ),
    bytes:
      most(SMALLEST_LIMIT, '(?:(?<=b)| ?bytes)') ??
      figure(text, SMALLEST_LIMIT, `(?:exceeds?|than|超过)${GAP}#(?:(?<=b)| ?bytes)`, `(?:exceeds|exceeded) limit #`),
    pixels: most(100, ' ?(?:px|pixels)'),
    images: figure(
      text,
      0,
      `${MOST}${GAP}# ?(?:images?|张)`,
      String.raw`(?:images|media)${GAP}\d+[^>]{0,30}> ?#(?! ?bytes|\d)`,
      `(?:many|number of) images.{0,40}${MOST}${GAP}#`,
    ),
    pages: most(1, ' (?:PDF )?pages'),
  };
}
