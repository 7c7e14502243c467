export const MIB = 2 ** 20;

/** What the Messages API accepts on every platform that serves it. */
export const API = {
  /** 32 MiB, less room for the system prompt and tool definitions. */
  requestBytes: 31 * MIB,
  /** Bedrock takes 20 MB, so a request that has to shrink is brought under this. */
  safeRequestBytes: 18 * MIB,
  imageBase64Bytes: 5 * MIB,
  imageSide: 8000,
  manyImages: 20,
  manyImagesSide: 2000,
  images: 100,
  pdfPages: 600,
  /** The limit of models with a 200k window. */
  safePdfPages: 100,
  toolNameLength: 200,
  cacheBreakpoints: 4,
} as const;

/** How Claude Code behaves, as observed. */
export const CLIENT = {
  newestTested: '2.1.358',
  /** In a larger file it reads nothing from before the last compaction, the kept tail aside. */
  fullReadBytes: 5 * MIB,
  /** It bridges a lost parent to a line written at most this long before. */
  bridgeMs: 5000,
  /** The picker reads this much from each end of a file. */
  pickerWindowBytes: 64 * 1024,
  /** With a 200k window it compacts before the first prompt once recorded usage nears this. */
  autoCompactTokens: 160_000,
  retentionDays: 30,
} as const;

/** Input past these is refused. */
export const INPUT = {
  lineBytes: 256 * MIB,
  /** Held in memory at once. */
  lines: 2_000_000,
  nesting: 1000,
  /** Objects and lists in one line. */
  containers: 2_000_000,
  imagePixels: 250_000_000,
  chatBytes: 256 * MIB,
  /** An image or PDF that is read into memory. A larger one is kept as a file. */
  fileBytes: 256 * MIB,
  uploadBytes: 4096 * MIB,
  zipExpansion: 500,
} as const;

/** Fits the smallest context window, with room for the system prompt and a reply. */
export const DEFAULT_MAX_TOKENS = 150_000;
