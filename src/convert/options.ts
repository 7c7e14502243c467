export interface ConvertOptions {
  /** The project that the session belongs to. Default: the current folder. */
  cwd?: string | undefined;
  /** Default: the chat's own uuid. */
  sessionId?: string | undefined;
  slug?: string | undefined;
  /** A folder or zip of `FILE_UUID.EXT` files. Default: `files/` or `chat-images.zip` beside the input. */
  filesDir?: string | undefined;
  /** The client version stamped on lines. */
  version?: string | undefined;
  gitBranch?: string | undefined;
  keepTools?: boolean | undefined;
  flattenThinking?: boolean | undefined;
  /** The id of a message on the branch to take, or a unique prefix of one. */
  branch?: string | undefined;
  maxTokens?: number | undefined;
  /** Keep a readable copy under this folder. */
  archive?: string | undefined;
  /** Write the session here, and not in the config folder. */
  out?: string | undefined;
  dryRun?: boolean | undefined;
  configDir?: string | undefined;
}
