import { Option } from 'commander';
import { UserError } from '../../base/errors.ts';
import { storeDir } from '../../base/store-dir.ts';
import { warn } from '../../base/warn.ts';
import { readCatalogFile, writeCatalogFile } from '../../configs/catalog-file.ts';
import { projectFolders } from '../../configs/discover.ts';
import { checkNames, chosenClient, isPicked, type SelectionOptions } from '../../configs/selection.ts';
import { finalServer } from '../../configs/server.ts';
import { filterTools } from '../../model/catalog.ts';
import type { Client } from '../../model/clients/client.ts';
import { unknownClient } from '../../model/clients/frameworks.ts';
import { judgeCatalogs, pickedSetups, type ScanResult, scanConfigs } from '../../setup/scan/scan.ts';
import { toScannedServer } from '../../setup/scan-input.ts';
import { type ScanEntry, saveLastScan } from '../../store/last-scan.ts';
import { renderGithub, renderSarif } from '../../views/scan-formats.ts';
import { renderScan, scanSummary } from '../../views/scan-result.ts';
import { NO_CONFIG, selectConfigs, warnOfUnknownClient, withServerOptions } from '../config-options.ts';
import { defineCommand } from '../define.ts';
import { type ListingOptions, listTools, timeoutOption } from '../list-tools.ts';

interface ScanOptions extends SelectionOptions, ListingOptions {
  catalog?: string;
  saveCatalog?: string;
  strict?: boolean;
  json?: boolean;
  format?: 'text' | 'json' | 'github' | 'sarif';
}

function sayWhatIsAssumed(clients: Client[], options: ScanOptions): void {
  if (!clients.includes(unknownClient)) return;
  const subject =
    options.client === undefined
      ? 'the client is unknown, so it is assumed to show the model bare tool names. On that guess,'
      : 'on that guess,';
  warn(
    `${subject} a collision is only a warning. Name the client with --client, or give --client flat if you know that it shows bare names.`,
  );
}

const idOf = (client: Client) => (client === unknownClient ? undefined : client.id);

function scanCatalog(file: string, options: ScanOptions): ScanResult {
  const saved = readCatalogFile(file);
  checkNames(options, saved);
  const client = chosenClient(options.client) ?? unknownClient;
  warnOfUnknownClient(options);
  sayWhatIsAssumed([client], options);
  const picked = saved.filter(({ name }) => isPicked(options, name));
  saveLastScan(
    storeDir(options.store),
    picked.map(({ name, prefix, tools }) => ({
      server_name: name,
      project: process.cwd(),
      client: idOf(client),
      prefix,
      tools,
    })),
  );
  return judgeCatalogs(client, picked, options.store);
}

async function listAndScan(options: ScanOptions): Promise<ScanResult> {
  const selection = selectConfigs(options);
  const { configs, faults } = selection;
  if (configs.length + selection.pluginServers.length === 0)
    throw new UserError(faults.join('\n') || NO_CONFIG);
  for (const fault of faults) warn(fault);
  if (faults.length > 0) process.exitCode = 2;
  const setups = pickedSetups(selection);
  sayWhatIsAssumed(
    setups.map(({ client }) => client),
    options,
  );
  const listings = await listTools(
    selection,
    setups.flatMap(({ servers, pluginServers }) => [...servers, ...pluginServers]),
    options,
  );
  const seen = setups.flatMap(({ client, servers, pluginServers }) =>
    [...servers, ...pluginServers].map((server): ScanEntry => {
      const { name, source, project = selection.cwd, prefix, secrets, filter } = finalServer(server);
      const { tools } = listings.get(server) ?? {};
      return {
        server_name: name,
        source,
        project,
        client: idOf(client),
        prefix,
        secrets,
        tools: tools && filterTools(tools, filter).tools,
      };
    }),
  );
  saveLastScan(storeDir(options.store), seen);
  if (options.saveCatalog) {
    const listed = [...listings].filter(([, { tools }]) => tools);
    writeCatalogFile(
      options.saveCatalog,
      listed.map(([server, listing]) => ({
        ...toScannedServer(server, listing),
        secrets: finalServer(server).secrets,
      })),
    );
  }
  return scanConfigs(selection, setups, listings);
}

async function scan(options: ScanOptions): Promise<void> {
  const result = options.catalog ? scanCatalog(options.catalog, options) : await listAndScan(options);
  const fails = result.findings.some(
    ({ severity }) => severity === 'error' || (options.strict && severity === 'warning'),
  );
  const hasUnreadFiles = process.exitCode === 2;
  const isComplete =
    !hasUnreadFiles &&
    !result.servers.some(({ error }) => error) &&
    !result.findings.some(({ kind }) => kind === 'unknown_shape');
  if (fails) process.exitCode = 1;
  else if (!isComplete) process.exitCode = 2;
  const root = process.env.GITHUB_WORKSPACE || (projectFolders(process.cwd()).at(-1) as string);
  const formats = {
    text: () => renderScan(result, hasUnreadFiles),
    json: () => JSON.stringify(result, null, 2),
    github: () => [...renderGithub(result.findings, root), scanSummary(result, hasUnreadFiles)].join('\n'),
    sarif: () => renderSarif(result.findings, root, isComplete),
  };
  console.log(formats[options.json ? 'json' : (options.format ?? 'text')]());
}

export const command = withServerOptions(
  defineCommand('scan', 'list the tools of the configured servers and find names that collide', [
    'scan',
    'scan --config agent.json --client openai-agents --strict',
    'scan --config .mcp.json --format github',
    'scan --catalog tools.jsonl --client flat --json',
  ]),
)
  .addOption(
    new Option('--catalog <file>', 'check saved tool lists, and start nothing').conflicts([
      'config',
      'saveCatalog',
    ]),
  )
  .option('--save-catalog <file>', 'save the tool lists, one server a line')
  .option('--strict', 'exit 1 on a warning too')
  .addOption(timeoutOption())
  .option('-y, --yes', "start this project's servers without asking")
  .option('--json', 'print JSON')
  .addOption(
    new Option('--format <format>', 'github and sarif point a CI job at the file and line')
      .choices(['text', 'json', 'github', 'sarif'])
      .conflicts('json'),
  )
  .action(scan);
