import { Command, CommanderError } from 'commander';
import { errorCode, errorMessage } from '../base/errors.ts';
import { version } from '../base/package.ts';
import { warn } from '../base/warn.ts';

// Only the command that runs is loaded: some need libraries that are slow to import.
const commands: Record<string, () => Promise<{ command: Command }>> = {
  install: () => import('./commands/install.ts'),
  uninstall: () => import('./commands/uninstall.ts'),
  scan: () => import('./commands/scan.ts'),
  doctor: () => import('./commands/doctor.ts'),
  import: () => import('./commands/import.ts'),
  report: () => import('./commands/report.ts'),
  servers: () => import('./commands/servers.ts'),
  conversations: () => import('./commands/conversations.ts'),
  calls: () => import('./commands/calls.ts'),
  explain: () => import('./commands/explain.ts'),
  label: () => import('./commands/label.ts'),
  dismiss: () => import('./commands/dismiss.ts'),
  review: () => import('./commands/review.ts'),
  judge: () => import('./commands/judge.ts'),
  describe: () => import('./commands/describe.ts'),
  rules: () => import('./commands/rules.ts'),
  query: () => import('./commands/query.ts'),
  dashboard: () => import('./commands/dashboard.ts'),
  export: () => import('./commands/export.ts'),
  sync: () => import('./commands/sync.ts'),
  prune: () => import('./commands/prune.ts'),
  scrub: () => import('./commands/scrub.ts'),
  wrap: () => import('./commands/wrap.ts'),
  hook: () => import('./commands/hook.ts'),
  login: () => import('./commands/login.ts'),
  completion: () => import('./commands/completion.ts'),
};

const FIRST_STEPS = `
First steps:
  $ mcp-attrib scan                          # list your servers' tools
  $ mcp-attrib import && mcp-attrib report   # from the transcripts you have
  $ mcp-attrib install                       # log every call from now on`;

const SYSTEM_FIXES: Record<string, string> = {
  ENOSPC: 'Free some disk space and run this again.',
  EACCES: 'Check its owner and permissions.',
  EROFS: 'Choose a place that can be written to.',
  ENOTDIR: 'Part of that path is a file, not a folder.',
};

export async function main(args: string[]): Promise<void> {
  // EPIPE only means that a reader such as `head` has seen enough, which is no failure.
  process.stdout.on('error', (error) => process.exit(errorCode(error) === 'EPIPE' ? process.exitCode : 2));

  const program = new Command('mcp-attrib')
    .description('Log which MCP server got each tool call, and find the calls that went astray.')
    .version(version)
    .addHelpText('after', FIRST_STEPS)
    .showHelpAfterError('Run it with --help for the options and examples.')
    .configureOutput({ outputError: (text) => warn(text.replace(/^error: /, '').trimEnd()) })
    .exitOverride();
  // `completion` describes the other commands, so it needs them all, as --help does.
  const named = Object.entries(commands).filter(([name]) => name === args[0] && name !== 'completion');
  try {
    for (const [, load] of named.length > 0 ? named : Object.entries(commands)) {
      const { command } = await load();
      for (const each of [command, ...command.commands]) each.copyInheritedSettings(program);
      program.addCommand(command);
    }
    await program.parseAsync(args.length > 0 ? args : ['--help'], { from: 'user' });
  } catch (error) {
    process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? 0 : 2;
    if (error instanceof CommanderError) return;
    warn([errorMessage(error), SYSTEM_FIXES[errorCode(error) ?? '']].filter(Boolean).join('\n'));
    if (process.env.MCP_ATTRIB_DEBUG) console.error(error);
  }
}
