#!/usr/bin/env node
// A hook starts for every call, and a wrapper for every server. So that neither loads the other's code, each has
// a bundle of its own, and `require` loads one quicker than `import`.
import { errorMessage } from '../base/errors.ts';
import { warn } from '../base/warn.ts';

async function run(args: string[]): Promise<void> {
  const [command, ...rest] = args;
  const ownWords = rest.slice(0, rest.includes('--') ? rest.indexOf('--') : undefined);
  const wantsHelp = ownWords.includes('--help') || ownWords.includes('-h');
  if (command === 'hook' && !wantsHelp) return (await import('./start-hook.ts')).startHook(rest);
  if (command === 'wrap' && !wantsHelp)
    return (require('./relay.ts') as typeof import('./relay.ts')).relay(rest);
  return (await import('./main.ts')).main(args);
}

run(process.argv.slice(2)).catch((error) => {
  warn(errorMessage(error));
  // Clients take a hook's code 2 for a refusal of the call.
  process.exit(process.argv[2] === 'hook' ? 0 : 2);
});
