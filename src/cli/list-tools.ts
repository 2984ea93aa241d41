import { InvalidArgumentError, Option } from 'commander';
import { distinct, groupBy } from '../base/collections.ts';
import { progressBar } from '../base/progress.ts';
import { storeDir } from '../base/store-dir.ts';
import { warn } from '../base/warn.ts';
import { masked } from '../configs/masked.ts';
import { type ConfigSelection, isFromProject } from '../configs/selection.ts';
import { type ConfiguredServer, finalServer, layersHere } from '../configs/server.ts';
import type { ListResult, ListResults } from '../setup/listing/list.ts';
import { paragraph } from '../views/terminal.ts';
import { confirm } from './confirm.ts';

const MAX_SECONDS = 3600;

export interface ListingOptions {
  timeout: number;
  yes?: boolean;
}

function seconds(text: string): number {
  if (Number(text) > 0 && Number(text) <= MAX_SECONDS) return Number(text);
  throw new InvalidArgumentError(`Give a number of seconds, up to ${MAX_SECONDS}.`);
}

export const timeoutOption = () =>
  new Option('--timeout <seconds>', 'how long each server has to list its tools')
    .argParser(seconds)
    .default(30);

function agreesToStart(servers: ConfiguredServer[]): Promise<boolean | undefined> {
  const fileOf = (server: ConfiguredServer) =>
    (layersHere(server).find(({ project }) => project) ?? server).source;
  for (const [source, group] of groupBy(servers, fileOf)) {
    warn(`${source} came with this project, and would run:`);
    for (const { name, url, command, env, secrets } of group.map(finalServer)) {
      const words = url ? [url] : [...Object.keys(env).map((variable) => `${variable}=…`), ...command];
      // Only what looks like a secret is hidden here, since the user is to judge the rest.
      console.error(paragraph(`${name}: ${masked(words.join(' '), secrets)}`, '    ', '  '));
    }
  }
  return confirm('Start these servers?');
}

/** Lists the tools of these servers, after asking about those that are someone else's code. */
export async function listTools(
  selection: ConfigSelection,
  wanted: ConfiguredServer[],
  { timeout, yes }: ListingOptions,
): Promise<ListResults> {
  const servers = distinct(wanted);
  const foreign = servers.filter((server) => isFromProject(selection, server));
  const withheld = foreign.length === 0 || yes || (await agreesToStart(foreign)) ? [] : foreign;
  const { listServers } = await import('../setup/listing/list.ts');
  const progress = progressBar();
  const listings = await listServers(servers, {
    store: storeDir(selection.options.store),
    cwd: selection.cwd,
    timeoutMs: timeout * 1000,
    withheld,
    onListed: (done) => progress.update('Listing tools', done / servers.length),
  });
  progress.done();
  const inOrder = new Map(servers.map((server) => [server, listings.get(server) as ListResult]));
  for (const { note } of inOrder.values()) if (note) warn(note);
  return inOrder;
}
