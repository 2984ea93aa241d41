import { warn } from '../../base/warn.ts';
import { resolveStores, storeOptions } from '../../index/stores.ts';
import { commandOptions } from '../../reports/filters.ts';
import { queryServer, queryServers } from '../../reports/servers.ts';
import { toTerminal } from '../../views/document.ts';
import { serverBlocks, serversBlocks } from '../../views/servers.ts';
import { print, printJson, type ReadingOptions, readingCommand, withFilters } from '../filter-options.ts';
import { warnOfBrokenConfigs } from '../known-server.ts';
import { lookups } from '../lookups.ts';
import { readFiltered } from '../read-filtered.ts';

async function servers(name: string | undefined, options: ReadingOptions): Promise<void> {
  const stores = resolveStores(options.store);
  if (name !== undefined) {
    const server = await readFiltered(stores, options, (index, filters) =>
      queryServer(index, stores, name, filters, lookups),
    );
    return options.json ? printJson(server) : print(`${toTerminal(serverBlocks(server))}\n`);
  }
  const { all, same } = await readFiltered(stores, options, (index, filters) => ({
    all: queryServers(index, stores, filters, lookups),
    same: commandOptions(stores, { ...filters, server: undefined }).calls,
  }));
  warnOfBrokenConfigs();
  if (options.json) await printJson(all);
  else if (all.length > 0) await print(`${toTerminal(serversBlocks(all, same))}\n`);
  else
    warn(
      `No server is configured or was seen. \`mcp-attrib report${storeOptions(stores)}\` says what to do first.`,
    );
}

export const command = withFilters(
  readingCommand('servers', 'show what each server is used for and what it costs', [
    'servers --since 30d',
    'servers github',
  ]),
)
  .argument('[name]', "show this server's tools")
  .action(servers);
