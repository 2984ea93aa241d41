import { createInterface } from 'node:readline';
import type { Command } from 'commander';
import { UserError } from '../base/errors.ts';

// One reader serves every question, since a pipe may deliver the answers to all of them at once.
let answers: AsyncIterator<string> | undefined;

/** Asks on stderr. Undefined means that stdin ended with no answer, as it does in a script. */
export async function confirm(question: string): Promise<boolean | undefined> {
  process.stderr.write(`${question} [y/N] `);
  answers ??= createInterface({ input: process.stdin })[Symbol.asyncIterator]();
  process.stdin.resume();
  const { value, done } = await answers.next();
  // A paused stdin does not keep the process alive.
  process.stdin.pause();
  if (done || !process.stdin.isTTY) process.stderr.write('\n');
  return done ? undefined : /^y(es)?$/i.test(value.trim());
}

export interface ConsentOptions {
  dryRun?: boolean;
  yes?: boolean;
}

export const withConsentOptions = (command: Command, dryRun = 'only show the change') =>
  command.option('--dry-run', dryRun).option('-y, --yes', 'do not ask');

/** Asks unless `--yes` was given. `nothingDone` is a sentence without its full stop, such as "Nothing was removed". */
export async function agree(
  question: string,
  { yes }: ConsentOptions,
  nothingDone: string,
): Promise<boolean> {
  const answer = yes || (await confirm(question));
  if (answer === undefined)
    throw new UserError(`${nothingDone}: there was no answer. Add --yes to run this in a script.`);
  return answer;
}
