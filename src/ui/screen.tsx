import { Box, render, Text, useStdout } from 'ink';
import { type ReactElement, type ReactNode, useEffect, useState } from 'react';
import { loadLayoutEngine } from './yoga.ts';

const ENTER_ALTERNATE_SCREEN = '\x1b[?1049h\x1b[H';
const LEAVE_ALTERNATE_SCREEN = '\x1b[?1049l\x1b[?25h';

/** Shows a full-screen view until it exits, and leaves the terminal as it found it. */
export async function show(view: ReactElement): Promise<void> {
  await loadLayoutEngine();
  const restore = () => process.stdout.write(LEAVE_ALTERNATE_SCREEN);
  process.stdout.write(ENTER_ALTERNATE_SCREEN);
  const app = render(view, { patchConsole: false });
  const stop = () => app.unmount();
  process.once('SIGTERM', stop).once('SIGINT', stop).once('exit', restore);
  try {
    await app.waitUntilExit();
  } finally {
    process.off('SIGTERM', stop).off('SIGINT', stop).off('exit', restore);
    restore();
  }
}

/** The room to draw in. The last row stays free, since ink clears the whole terminal for a frame that fills it. */
export function useSize() {
  const { stdout } = useStdout();
  const measure = () => ({ width: stdout.columns || 80, height: Math.max(8, (stdout.rows || 24) - 1) });
  const [size, setSize] = useState(measure);
  useEffect(() => {
    const update = () => setSize(measure());
    stdout.on('resize', update);
    return () => void stdout.off('resize', update);
  });
  return size;
}

/** Starts work that blocks, once the screen has had a moment to say so. Returns the way to call it off. */
export function soon(work: () => unknown, delay = 20): () => void {
  const timer = setTimeout(work, delay);
  return () => clearTimeout(timer);
}

export type Keys = readonly (readonly [key: string, action: string])[];

/** The rows that a frame takes for itself. */
export const FRAME_ROWS = 4;

export function Frame({ header, keys, children }: { header: ReactNode; keys: Keys; children: ReactNode }) {
  const { width, height } = useSize();
  const rule = <Text dimColor>{'─'.repeat(width)}</Text>;
  return (
    <Box flexDirection="column" width={width} height={height}>
      <Text wrap="truncate">{header}</Text>
      {rule}
      <Box flexDirection="column" height={height - FRAME_ROWS} overflow="hidden">
        {children}
      </Box>
      {rule}
      <Text wrap="truncate">
        {keys.map(([key, action]) => (
          <Text key={key}>
            <Text color="cyan">{key}</Text> <Text dimColor>{action}</Text>
            {'  '}
          </Text>
        ))}
      </Text>
    </Box>
  );
}

/** Ready-made lines, each cut to the width. */
export const Lines = ({ lines }: { lines: readonly string[] }) =>
  lines.map((line, row) => (
    // biome-ignore lint/suspicious/noArrayIndexKey: a row is its position, and has no state
    <Text key={row} wrap="truncate">
      {line || ' '}
    </Text>
  ));
