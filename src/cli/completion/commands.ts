// What a shell can complete, read from the commands' own definitions.
import type { Argument, Command, Option } from 'commander';

/** The words that may stand somewhere, or the kind of path. No words means that anything may be typed. */
export type Values = readonly string[] | 'file' | 'folder';

export interface Completions {
  /** The words that lead to this command, such as "mcp-attrib rules add". */
  path: string;
  commands: { name: string; description: string }[];
  /** `value` is absent for an option that takes none. */
  options: { flag: string; description: string; value?: Values }[];
  /** What its other arguments may be. */
  operands: Values;
}

function valuesFor(placeholder: string, { argChoices }: Option | Argument): Values {
  if (argChoices) return argChoices;
  if (/\bdir\b/.test(placeholder)) return 'folder';
  return /\b(?:file|path|config)\b/.test(placeholder) ? 'file' : [];
}

/** The command itself, and every command under it. */
export function listCompletions(command: Command, path = command.name()): Completions[] {
  const help = command.createHelp();
  const commands = help.visibleCommands(command);
  const operands = command.registeredArguments.map((argument) => valuesFor(argument.name(), argument));
  const own: Completions = {
    path,
    commands: commands.map((inner) => ({ name: inner.name(), description: inner.description() })),
    options: help.visibleOptions(command).map((option) => ({
      flag: option.long ?? option.flags,
      description: option.description,
      value: option.required ? valuesFor(option.flags.slice(option.flags.indexOf('<')), option) : undefined,
    })),
    operands: operands.find((values) => values.length > 0) ?? [],
  };
  return [own, ...commands.flatMap((inner) => listCompletions(inner, `${path} ${inner.name()}`))];
}
