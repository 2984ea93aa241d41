import { Argument, type Command } from 'commander';
import { listCompletions } from '../completion/commands.ts';
import { SCRIPTS } from '../completion/scripts.ts';
import { defineCommand } from '../define.ts';
import { print } from '../filter-options.ts';

export const command = defineCommand(
  'completion',
  'print a script that lets a shell complete these commands',
  [
    'completion bash > ~/.mcp-attrib.bash   # and source that in ~/.bashrc',
    'completion zsh > ~/.mcp-attrib.zsh     # and source that in ~/.zshrc, after compinit',
    'completion fish > ~/.config/fish/completions/mcp-attrib.fish',
  ],
)
  .addArgument(new Argument('<shell>', 'the shell').choices(Object.keys(SCRIPTS)))
  .action((shell: keyof typeof SCRIPTS, _options, { parent }: Command) =>
    print(SCRIPTS[shell](listCompletions(parent as Command))),
  );
