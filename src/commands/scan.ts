import { Option } from 'commander';
import type { Client } from '../clients/client.ts';
import { flat } from '../clients/frameworks.ts';
import { distinct } from '../collisions/findings/finding.ts';
import { readCatalogFile, writeCatalogFile } from '../configs/catalog-file.ts';
import { judgeCatalogs, judgeConfigs, pickedSetups, type ScanResult } from '../configs/scan.ts';
import { scannedOf } from '../configs/scene.ts';
import { checkNames, chosenClient, isPicked, type SelectionOptions } from '../configs/selection.ts';
import { UserError } from '../user-error.ts';
import { renderScan } from '../views/scan-result.ts';
import { warn } from '../views/terminal.ts';
import { NO_CONFIG, selectConfigs, warnOfUnknownClient, withServerOptions } from './config-options.ts';
import { defineCommand } from './define.ts';
import { type ListingOptions, listTools, timeoutOption } from './list-tools.ts';

interface Options extends SelectionOptions, ListingOptions {
  catalog?: string;
  saveCatalog?: string;
  strict?: boolean;
  json?: boolean;
}

function sayWhatIsAssumed(setups: { client: Client }[], options: Options): void {
  for (const client of distinct(setups.map(({ client }) => client))) {
    if (client.naming.assumed)
      warn(`how ${client.title} names tools is not published, so flat names are assumed.`);
    if (client === flat && options.client === undefined)
      warn('the client is unknown, so it is assumed to be flat. Name it with --client.');
  }
}

function scanCatalog(file: string, options: Options): ScanResult {
  const offerings = readCatalogFile(file);
  checkNames(options, offerings);
  const client = chosenClient(options.client) ?? flat;
  warnOfUnknownClient(options);
  sayWhatIsAssumed([{ client }], options);
  const picked = offerings.filter(({ name }) => isPicked(options, name));
  return judgeCatalogs(client, picked);
}

async function scanConfigs(options: Options): Promise<ScanResult> {
  const selection = selectConfigs(options);
  const { configs, faults } = selection;
  if (configs.length === 0) throw new UserError(faults.join('\n') || NO_CONFIG);
  for (const fault of faults) warn(fault);
  if (faults.length > 0) process.exitCode = 2;
  const setups = pickedSetups(selection);
  sayWhatIsAssumed(setups, options);
  const listings = await listTools(selection, setups, options);
  if (options.saveCatalog) {
    const listed = [...listings].filter(([, { tools }]) => tools);
    writeCatalogFile(
      options.saveCatalog,
      listed.map(([server, listing]) => ({ ...scannedOf(server, listing), secrets: server.secrets })),
    );
  }
  return judgeConfigs(selection, setups, listings);
}

async function scan(options: Options): Promise<void> {
  const result = options.catalog ? scanCatalog(options.catalog, options) : await scanConfigs(options);
  const fails = result.findings.some(
    ({ severity }) => severity === 'error' || (options.strict && severity === 'warning'),
  );
  if (fails) process.exitCode = 1;
  else if (result.servers.some(({ error }) => error)) process.exitCode = 2;
  console.log(options.json ? JSON.stringify(result, null, 2) : renderScan(result));
}

export const command = withServerOptions(
  defineCommand('scan', 'list the tools of the configured servers and find names that collide', [
    'scan',
    'scan --config agent.json --client openai-agents --strict',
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
  .action(scan);
