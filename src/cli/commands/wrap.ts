// Only the help is here: bin.ts runs `wrap` without loading commander.
import { WRAP_FLAGS } from '../../configs/wrap-flags.ts';
import { defineCommand } from '../define.ts';

export const command = defineCommand('wrap', 'run a server and log its calls (install writes this for you)', [
  'wrap --name github -- npx -y @modelcontextprotocol/server-github',
  'wrap --name linear --url https://mcp.linear.app/mcp',
]).usage('--name NAME [options] (-- COMMAND [ARG…] | --url URL)');

for (const [usage, help] of WRAP_FLAGS) command.option(usage, help);
