#!/usr/bin/env node
import { errorMessage } from '../base/errors.ts';
import { warn } from '../base/warn.ts';
import { relayStdio } from '../capture/wire/stdio.ts';
import { parseWrapOptions } from '../configs/wrap-flags.ts';

async function run(args: string[]): Promise<void> {
  const [command, ...rest] = args;
  const ownWords = rest.slice(0, rest.includes('--') ? rest.indexOf('--') : undefined);
  if (command !== 'wrap' || ownWords.includes('--help') || ownWords.includes('-h')) {
    return (await import('./main.ts')).main(args);
  }
  // A client that has closed our stderr must not bring the relay down.
  process.stderr.on('error', () => {});
  const options = parseWrapOptions(rest);
  return options.url ? (await import('../capture/wire/remote.ts')).relayRemote(options) : relayStdio(options);
}

run(process.argv.slice(2)).catch((error) => {
  warn(errorMessage(error));
  process.exit(2);
});
