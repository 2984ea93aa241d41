// Does what a fix says, word for word: first the edits that it asks for, then the command that it ends with.
import type { Machine } from '../sandbox/machine.ts';

/** `subject` is what the advice means by "the server". */
export async function followAdvice(machine: Machine, advice: string, subject?: string): Promise<void> {
  const [, words = advice, command] = /^(|.*?: )(mcp-attrib .*)$/s.exec(advice) ?? [];
  const prefixes = [...words.matchAll(/"(\w+)" for (.+?)(?=, | and |\.$)/g)];
  const renames = [...words.matchAll(/[Rr]ename (?:the server|"?(.+?)"?) to "(.+?)"/g)];
  if (!command && prefixes.length + renames.length === 0) throw new Error(`No way to follow this: ${advice}`);

  if (prefixes.length + renames.length > 0) {
    machine.editEntries((entries) => {
      for (const [, prefix, name] of prefixes) entries[name].tool_prefix = prefix;
      for (const [, from = subject, to] of renames) {
        entries[to] = entries[from];
        delete entries[from];
      }
    });
  }
  if (command) await machine.succeed(['sh', '-c', `yes | ${command}`]);
}
