import { createInterface } from 'node:readline';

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
