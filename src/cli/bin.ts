#!/usr/bin/env node
// A hook starts for every call, and a wrapper for every server. Each has a bundle of its own, which is loaded with
// `require` because that is quicker than `import`.
import { errorMessage } from '../base/errors.ts';
import { warn } from '../base/warn.ts';

async function run(args: string[]): Promise<void> {
  const [command, ...rest] = args;
  const ownWords = rest.slice(0, rest.includes('--') ? rest.indexOf('--') : undefined);
  const wantsHelp = ownWords.includes('--help') || ownWords.includes('-h');
  if (command === 'hook' && !wantsHelp)
    return (require('../capture/hooks/hook.ts') as typeof import('../capture/hooks/hook.ts')).runHook(rest);
  if (command === 'wrap' && !wantsHelp)
    return (require('./relay.ts') as typeof import('./relay.ts')).relay(rest);
  return (await import('./main.ts')).main(args);
}

run(process.argv.slice(2)).catch((error) => {
  warn(errorMessage(error));
  process.exit(2);
});
