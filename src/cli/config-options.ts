// What the commands that work on clients' configs have in common.
import type { Command } from 'commander';
import { warn } from '../base/warn.ts';
import { type ConfigSelection, loadSelection, type SelectionOptions } from '../configs/selection.ts';
import { findClient } from '../model/clients/index.ts';
import { collect, STORE_HELP } from './define.ts';

export const NO_CONFIG = 'no client config was found. Name one with --config FILE.';

export const withConfigOptions = (command: Command) =>
  command
    .option('--config <file>', "a config file (repeatable; default: yours and this project's)", collect)
    .option('--client <id>', 'only this client, or the client that --config is for')
    .option('--store <dir>', STORE_HELP);

export const withServerOptions = (command: Command) =>
  withConfigOptions(command)
    .option('--server <name>', 'only this server (repeatable)', collect)
    .option('--skip <name>', 'not this server (repeatable)', collect);

export function warnOfUnknownClient({ client }: SelectionOptions): void {
  if (client !== undefined && !findClient(client))
    warn(`the client "${client}" is unknown, so it is assumed to show the model bare tool names.`);
}

export function selectConfigs(options: SelectionOptions): ConfigSelection {
  const selection = loadSelection(options);
  warnOfUnknownClient(options);
  return selection;
}
