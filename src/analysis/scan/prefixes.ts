// Findings about prefixes, generic names and long names, and the advice to set a prefix. `install` refuses what `scan` reports.

import { groupBy } from '../../base/collections.ts';
import { listOf } from '../../base/wording.ts';
import { wordSet } from '../../base/words.ts';
import type { Naming } from '../../model/clients/client.ts';
import { finalName } from '../../model/collision.ts';
import type { Finding } from '../../model/finding.ts';
import type { Server } from '../../model/server.ts';
import { prefixFault, sanitisePrefix } from '../../model/wrap-options.ts';
import { namesOf, type ScanInput, type ScannedServer } from './input.ts';

const GENERIC = wordSet('search list get create delete query');

/** The names that the next server to be added is most likely to have too. */
export const genericNames = ({ prefix, tools }: Server, naming: Naming) =>
  naming.flat && !prefix ? namesOf(tools).filter((name) => GENERIC.has(name.toLowerCase())) : [];

export function genericNameFindings(input: ScanInput): Finding[] {
  return input.servers.flatMap((server): Finding[] => {
    const tools = genericNames(server, input.client.naming);
    if (tools.length === 0) return [];
    const message = `${server.name} offers a bare ${listOf(tools)}, which another server is likely to offer too.`;
    const fix = prefixFix([server], input, 'auto');
    return [{ kind: 'generic_name', severity: 'warning', servers: [server.name], tools, message, fix }];
  });
}

/** The sanitised form of a prefix that can be used. */
export const usablePrefix = (raw: unknown) =>
  typeof raw === 'string' && !prefixFault(raw) ? sanitisePrefix(raw) : undefined;

const uncutLength = (naming: Naming, server: Server, prefix: string | undefined, tool: string) =>
  finalName({ toolName: naming.uncutName ?? naming.toolName }, { ...server, prefix }, tool).length;

function pushedPastLimit(naming: Naming, server: Server, prefix: string | undefined): string[] {
  const { limit = Number.POSITIVE_INFINITY } = naming;
  const isOver = (prefix: string | undefined, tool: string) =>
    uncutLength(naming, server, prefix, tool) > limit;
  return namesOf(server.tools).filter((tool) => isOver(prefix, tool) && !isOver(undefined, tool));
}

/** Whether `server` could take `prefix`, if `moving` gave up theirs. */
type Availability = (server: ScannedServer, prefix: string, moving: Set<ScannedServer>) => boolean;

// Every finding asks this, and a catalog may have thousands of findings, servers and tools.
const availability = new WeakMap<ScanInput, Availability>();

function availabilityIn({ client, servers }: ScanInput): Availability {
  const holders = groupBy(servers, ({ wantedPrefix }) => usablePrefix(wantedPrefix));
  const fitting = new Map(servers.map((server) => [server, new Map<string, boolean>()]));
  return (server, prefix, moving) => {
    if (holders.get(prefix)?.some((holder) => !moving.has(holder))) return false;
    const fits =
      fitting.get(server)?.get(prefix) ?? pushedPastLimit(client.naming, server, prefix).length === 0;
    fitting.get(server)?.set(prefix, fits);
    return fits;
  };
}

/** For each of `servers`, the longest start of its key that is free and keeps every name within the limit. */
function fittingPrefixes(servers: ScannedServer[], input: ScanInput): (string | undefined)[] {
  const isAvailable = availability.get(input) ?? availabilityIn(input);
  availability.set(input, isAvailable);
  const moving = new Set(servers);
  const taken = new Set<string | undefined>();
  return servers.map((server, index) => {
    const stem =
      sanitisePrefix(server.name)
        .replace(/^[\d_]+/, '')
        .slice(0, 64) || 's';
    const starts = [...stem].map((_, cut) => stem.slice(0, stem.length - cut).replace(/_+$/, ''));
    const prefix = starts
      .flatMap((start) => [`${start}_`, `${start}${index + 1}_`])
      .find((prefix) => !taken.has(prefix) && isAvailable(server, prefix, moving));
    taken.add(prefix);
    return prefix;
  });
}

/** The end of the advice to rename keys. A wrapper has its key among its flags, and must learn the new one. */
export function afterRenaming(servers: ScannedServer[], input: ScanInput): string {
  const command = servers.some(({ wrapped }) => wrapped) && input.installer?.command([]);
  return command ? `, then run: ${command}` : '.';
}

/** Advice whose prefixes are known to be valid, distinct and short enough. */
function prefixAdvice(all: ScannedServer[], input: ScanInput): string {
  const servers = all.filter(({ unwrappable }) => !unwrappable);
  const stuck = namesOf(all.filter(({ unwrappable }) => unwrappable));
  if (stuck.length > 1 || servers.length === 0)
    return `${listOf(stuck)} cannot be wrapped, and so can get no prefix. Turn ${stuck.length > 1 ? 'all but one of them' : 'it'} off in the client, or filter out these tools.`;
  const prefixes = fittingPrefixes(servers, input);
  const tight = servers.filter((_, index) => !prefixes[index]);
  if (tight.length > 0)
    return `No prefix fits ${listOf(namesOf(tight))}: shorten its key, or filter out its longest tools.`;
  const pairs = listOf(servers.map(({ name }, index) => `"${prefixes[index]}" for ${name}`));
  const command = input.installer?.command(servers);
  if (!command) return `Start the servers through \`mcp-attrib wrap --prefix\`, with ${pairs}.`;
  const refusal = input.installer?.refusal?.(
    new Map(servers.map((server, index) => [server, `${prefixes[index]}`])),
  );
  const first = refusal ? `A prefix renames tools, and their old names are in use. ${refusal} ` : '';
  return `${first}Set "tool_prefix" to ${pairs}, then run: ${command}`;
}

/** One command where that is known to work, and else the prefixes to set by hand. */
export function prefixFix(servers: ScannedServer[], input: ScanInput, mode: 'auto' | 'all'): string {
  const command = input.installer?.prefixing?.(servers, mode);
  return command ? `Run: ${command}` : prefixAdvice(servers, input);
}

function invalidPrefixes(input: ScanInput): Finding[] {
  return input.servers.flatMap((server): Finding[] => {
    const { name, wantedPrefix: raw } = server;
    const fault = typeof raw === 'string' ? prefixFault(raw) : raw !== undefined && 'is not text';
    if (!fault) return [];
    const message = `The prefix of ${name}${typeof raw === 'string' ? `, "${raw}",` : ''} ${fault}.`;
    const fix = prefixAdvice([server], input);
    return [{ kind: 'invalid_prefix', severity: 'error', servers: [name], tools: [], message, fix }];
  });
}

function duplicatePrefixes(input: ScanInput): Finding[] {
  return [...groupBy(input.servers, ({ wantedPrefix }) => usablePrefix(wantedPrefix))].flatMap(
    ([prefix, holders]): Finding[] => {
      const servers = namesOf(holders);
      if (!prefix || servers.length < 2) return [];
      const originals = holders
        .filter(({ wantedPrefix }) => wantedPrefix !== prefix)
        .map(({ name, wantedPrefix }) => `"${wantedPrefix}" for ${name}`);
      const spelled = originals.length > 0 ? ` (spelled ${originals.join(', ')})` : '';
      const message = `${listOf(servers)} have the same prefix, "${prefix}"${spelled}.`;
      const fix = prefixAdvice(holders, input);
      return [{ kind: 'duplicate_prefix', severity: 'error', servers, tools: [], message, fix }];
    },
  );
}

function tooLong(
  { client }: ScanInput,
  { name }: ScannedServer,
  tools: string[],
  when: string,
  fix: string,
): Finding {
  const subject = `${listOf(tools)} on ${name} ${tools.length > 1 ? 'pass' : 'passes'}`;
  const message = `${when}, ${subject} the limit of ${client.naming.limit} characters in ${client.title}.`;
  return { kind: 'invalid_name', severity: 'error', servers: [name], tools, message, fix };
}

/** The faults of the prefixes that are wanted, applied yet or not. */
export function prefixFindings(input: ScanInput): Finding[] {
  const lengthened = input.servers.flatMap((server) => {
    const prefix = usablePrefix(server.wantedPrefix);
    const tools = prefix ? pushedPastLimit(input.client.naming, server, prefix) : [];
    return tools.length > 0
      ? tooLong(input, server, tools, `With the prefix "${prefix}"`, prefixAdvice([server], input))
      : [];
  });
  return [...invalidPrefixes(input), ...duplicatePrefixes(input), ...lengthened];
}

/** Names that are too long even without a prefix, for a client that does not shorten them. */
export function overlongNames(input: ScanInput): Finding[] {
  const { naming } = input.client;
  const { limit } = naming;
  if (!limit) return [];
  return input.servers.flatMap((server) => {
    const excessOf = (tool: string) =>
      finalName(naming, { ...server, prefix: undefined }, tool).length - limit;
    const tools = namesOf(server.tools).filter((tool) => excessOf(tool) > 0);
    const room = server.name.length - tools.reduce((most, tool) => Math.max(most, excessOf(tool)), 0);
    const fix =
      room > 0 && !naming.flat && !server.fromPlugin
        ? `Rename the server to "${server.name.slice(0, room)}", or to anything as short${afterRenaming([server], input)}`
        : "Filter the tool out in the client, or ask the server's author for a shorter name.";
    return tools.length > 0 ? tooLong(input, server, tools, 'As the model sees it', fix) : [];
  });
}
