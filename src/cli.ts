import chalk from 'chalk';
import yargs from 'yargs';
import { asksForJson, lastWins, PARSING, usageError } from './commands/arguments.ts';
import { builders, type ExitStatus } from './commands/definitions.ts';
import { optimiseOnlyHotCode } from './commands/optimising.ts';
import { failureOf, toJson } from './report/json.ts';
import { complain, complainOf, print } from './report/terminal.ts';
import { codeOf, describeFailure } from './store/failure.ts';
import { defaultConfigDir } from './store/layout.ts';
import { hasPending } from './store/pending.ts';

declare const VERSION: string;

/** A command that only reads goes on where this fails; one that writes meets the same refusal at the lock. */
async function settleInterrupted(): Promise<void> {
  const configDir = defaultConfigDir();
  if (!hasPending(configDir)) return;
  const { recover } = await import('./operations/recover.ts');
  await recover(configDir).then((settled) => settled.map((told) => complain(told)), complainOf);
}

async function main(words: string[]): Promise<ExitStatus> {
  let status: ExitStatus = 0;
  const running =
    <Args>(load: () => Promise<{ run(args: Args): Promise<ExitStatus> }>) =>
    async (args: Args) => {
      await settleInterrupted();
      const { run } = await load();
      optimiseOnlyHotCode('oneThread');
      status = await run(args);
    };
  const cli = yargs(words)
    .scriptName('cdce')
    .locale('en')
    // Its own wrapping breaks lines inside words.
    .wrap(null)
    .parserConfiguration(PARSING)
    .usage(
      'Doctor and repair kit for Claude Code sessions, and importer of claude.ai chats.\nRun plain `cdce` on a terminal for the interactive doctor.',
    )
    .command(
      'guard [action]',
      'Have sessions repaired and kept without asking',
      builders.guard,
      running(() => import('./commands/guard.ts')),
    )
    .command(
      'doctor [targets..]',
      'Say whether sessions will resume whole',
      builders.doctor,
      running(() => import('./commands/doctor.ts')),
    )
    .command(
      'fix [targets..]',
      'Repair sessions',
      builders.fix,
      running(() => import('./commands/fix.ts')),
    )
    .command(
      ['find [words..]', 'list', 'ls'],
      'Find sessions by what was said, or list them',
      builders.find,
      running(() => import('./commands/find.ts')),
    )
    .command(
      'show [target]',
      'Read a session, or export it',
      builders.show,
      running(() => import('./commands/show.ts')),
    )
    .command(
      'anonymize [target]',
      'Copy a session with its faults, and no content',
      builders.anonymize,
      running(() => import('./commands/anonymize.ts')),
    )
    .command(
      'strip-thinking [targets..]',
      'Remove flattened and signed thinking',
      builders.stripThinking,
      running(() => import('./commands/strip-thinking.ts')),
    )
    .command(
      'scrub [targets..]',
      'Erase keys and passwords, for good',
      builders.scrub,
      running(() => import('./commands/scrub.ts')),
    )
    .command(
      'undo [target]',
      "Take back cdce's last change",
      builders.undo,
      running(() => import('./commands/undo.ts')),
    )
    .command(
      'trim [target]',
      'Make an over-long session fit',
      builders.trim,
      running(() => import('./commands/trim.ts')),
    )
    .command(
      'move [targets..]',
      'Give sessions to another project folder',
      builders.move,
      running(() => import('./commands/move.ts')),
    )
    .command(
      'convert [inputs..]',
      'Turn claude.ai chats into sessions',
      builders.convert,
      running(() => import('./commands/convert.ts')),
    )
    .command(
      'grab',
      'Import the chat open in your browser',
      builders.grab,
      running(() => import('./commands/grab.ts')),
    )
    .command(
      'relay [dir]',
      'Receive files from a claude.ai tab',
      builders.relay,
      running(() => import('./commands/relay.ts')),
    )
    .command(
      'explain [words..]',
      'Explain a check or a pasted error',
      builders.explain,
      running(() => import('./commands/explain.ts')),
    )
    .completion('completion', 'Print a completion script for bash or zsh')
    .middleware(lastWins)
    .demandCommand(1, 'name a command')
    .check((args) => args._.length > 0 || !args['--'] || 'name a command', false)
    .strict()
    .version(VERSION)
    .alias('h', 'help')
    .exitProcess(false)
    .fail((message, error) => {
      throw error instanceof Error && error.name !== 'YError'
        ? error
        : usageError(message ?? error.message, words[0], cli);
    });

  if (words.length) await cli.parseAsync();
  else if (process.stdin.isTTY && process.stdout.isTTY) {
    await settleInterrupted();
    process.exitCode = await (await import('./ui/doctor.tsx')).interactiveDoctor();
  } else cli.showHelp('log');
  return status;
}

if (process.env.NO_COLOR) chalk.level = 0;
let hasFailedWrite = false;
// A reader that has left, such as `head`, is no failure, and must not cut a write short.
for (const stream of [process.stdout, process.stderr]) {
  stream.on('error', (error) => {
    if (codeOf(error) === 'EPIPE' || hasFailedWrite) return;
    hasFailedWrite = true;
    process.exitCode = 2;
    if (stream === process.stdout) complain(describeFailure(error), 'cannot write to stdout');
  });
}
const words = process.argv.slice(2);
main(words).then(
  (status) => {
    process.exitCode ||= status;
  },
  (error) => {
    complainOf(error);
    if (asksForJson(words)) print([toJson(failureOf(error))]);
    process.exitCode = 2;
  },
);
