#!/usr/bin/env node
import { parseWrapOptions } from './relay/options.ts';
import { relayStdio } from './relay/stdio.ts';
import { warn } from './relay/watcher.ts';
import { messageOf } from './user-error.ts';

async function run(args: string[]): Promise<void> {
  const [command, ...rest] = args;
  const ownWords = rest.slice(0, rest.includes('--') ? rest.indexOf('--') : undefined);
  if (command !== 'wrap' || ownWords.includes('--help') || ownWords.includes('-h')) {
    return (await import('./commands/main.ts')).main(args);
  }
  // A client that has closed our stderr must not bring the relay down.
  process.stderr.on('error', () => {});
  const options = parseWrapOptions(rest);
  return options.url ? (await import('./relay/http/remote.ts')).relayRemote(options) : relayStdio(options);
}

run(process.argv.slice(2)).catch((error) => {
  warn(messageOf(error));
  process.exit(2);
});
