import { createInterface } from 'node:readline';

/** Asks on stderr. Undefined means that stdin ended with no answer, as it does in a script. */
export async function confirm(question: string): Promise<boolean | undefined> {
  process.stderr.write(`${question} [y/N] `);
  const lines = createInterface({ input: process.stdin });
  const { value, done } = await lines[Symbol.asyncIterator]().next();
  lines.close();
  if (done || !process.stdin.isTTY) process.stderr.write('\n');
  return done ? undefined : /^y(es)?$/i.test(value.trim());
}
