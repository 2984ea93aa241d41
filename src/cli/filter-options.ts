// What the commands that read the index have in common.

import { once } from 'node:events';
import { resolve } from 'node:path';
import { type Command, Option } from 'commander';
import { UserError } from '../base/errors.ts';
import { stringifyExact } from '../base/exact-json.ts';
import { expandHome } from '../base/store-dir.ts';
import { findClient } from '../model/clients/index.ts';
import type { Filters } from '../model/filters.ts';
import { paragraph } from '../views/terminal.ts';
import { collect, defineCommand, STORE_HELP } from './define.ts';
import { parseTime } from './period.ts';

export interface FilterOptions extends Filters {
  conversation?: string;
}

export interface ReadingOptions extends FilterOptions {
  store?: string[];
  json?: boolean;
}

export const readingCommand = (name: string, summary: string, examples: string[]) =>
  defineCommand(name, summary, examples)
    .option('--store <dir>', `${STORE_HELP}; repeat it to read several as one`, collect)
    .option('--json', 'print JSON');

export const withFilters = (command: Command) =>
  command
    .option('--since <time>', '90m, 24h, 7d, 2w, today, a date or an ISO time (default: all time)')
    .option('--until <time>', 'the same; a date includes that day')
    .option('--server <name>', 'only this server')
    .option('--tool <name>', "only this tool, by the server's own name for it")
    .option('--client <id>', 'only this client')
    .option('--project <dir>', 'only calls made in this folder')
    .addOption(new Option('--conversation <id>', 'only this conversation').conflicts('session'))
    .option('--session <id>', 'only this run of a wrapper, or this conversation');

export function parseFilters(options: FilterOptions): Filters {
  const { since, until, server, tool, client, project, session = options.conversation } = options;
  const filters = {
    since: since && parseTime(since, '--since'),
    until: until && parseTime(until, '--until', true),
    client: findClient(client)?.id ?? client,
    // A path from another system's log is taken as it is written.
    project: project && (/^[A-Za-z]:\\/.test(project) ? project : resolve(expandHome(project))),
    server,
    tool,
    session,
  };
  if (filters.since && filters.until && filters.since > filters.until) {
    throw new UserError(`--since ${since} is later than --until ${until}. Swap them.`);
  }
  return Object.fromEntries(Object.entries(filters).filter(([, value]) => value));
}

export const say = (sentences: string) => print(`${paragraph(sentences)}\n`);

export const printJson = (value: unknown) => print(`${stringifyExact(value)}\n`);

/** Writes to stdout as fast as it is read, so that a long listing does not pile up in memory. */
export async function print(text: string): Promise<void> {
  if (!process.stdout.write(text)) await once(process.stdout, 'drain');
}
