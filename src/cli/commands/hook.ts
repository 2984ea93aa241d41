// Only the help is here: bin.ts runs `hook` without loading commander.
import { defineCommand, STORE_HELP } from '../define.ts';

export const command = defineCommand(
  'hook',
  "log the call that a client's hook reports (install writes this for you)",
  ['hook --client claude-code < event.json'],
)
  .option('--client <id>', 'claude-code, codex, gemini, copilot-cli, qwen, cursor or opencode')
  .option('--store <dir>', STORE_HELP);
