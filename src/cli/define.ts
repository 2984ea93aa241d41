import { Command, InvalidArgumentError } from 'commander';

export const STORE_HELP = 'the store (default: $MCP_ATTRIB_STORE or ~/.mcp-attrib)';

/** For an option that may be given several times. */
export const collect = (value: string, earlier: string[] = []) => [...earlier, value];

/** A command whose help ends with examples. An action sets `process.exitCode` to 1 for findings. */
export function defineCommand(name: string, summary: string, examples: string[]): Command {
  const lines = examples.map((example) => `  $ mcp-attrib ${example}`).join('\n');
  return new Command(name).description(summary).addHelpText('after', `\nExamples:\n${lines}`);
}

export function portNumber(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65_535)
    throw new InvalidArgumentError('Give a number from 0 to 65535.');
  return Number(text);
}

export function positiveInteger(text: string): number {
  if (!/^[1-9]\d{0,14}$/.test(text)) throw new InvalidArgumentError('Give a whole number above 0.');
  return Number(text);
}
