import { Command } from 'commander';

export const STORE_HELP = 'the store (default: $MCP_ATTRIB_STORE or ~/.mcp-attrib)';

/** For an option that may be given several times. */
export const collect = (value: string, earlier: string[] = []) => [...earlier, value];

/** A command whose help ends with examples. An action sets `process.exitCode` to 1 for findings. */
export function defineCommand(name: string, summary: string, examples: string[]): Command {
  const lines = examples.map((example) => `  $ mcp-attrib ${example}`).join('\n');
  return new Command(name).description(summary).addHelpText('after', `\nExamples:\n${lines}`);
}
