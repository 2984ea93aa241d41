// Servers that look alike: by their tools, or by who they say they are.

import { distinct, type Group, groupBy } from '../../base/collections.ts';
import { isObject } from '../../base/json.ts';
import { operandWith, shellWord } from '../../base/printable.ts';
import { listOf } from '../../base/wording.ts';
import { wordSet, wordsOf } from '../../base/words.ts';
import { collisionsAmong } from '../../model/collision.ts';
import type { Finding } from '../../model/finding.ts';
import type { Server } from '../../model/server.ts';
import { isProduction } from '../signs/vocabulary.ts';
import { namesOf, type ScanInput, type ScannedServer } from './input.ts';
import { clashingKeys } from './namespaces.ts';
import { prefixFix } from './prefixes.ts';

/** Equal for values that differ only in the order of their keys. */
export const canonical = (value: unknown) =>
  JSON.stringify(value, (_key, inner) =>
    isObject(inner) ? Object.fromEntries(Object.entries(inner).sort(([a], [b]) => (a < b ? -1 : 1))) : inner,
  );

const groupsBy = (
  servers: ScannedServer[],
  keyOf: (server: ScannedServer) => string | undefined,
): Group<ScannedServer>[] =>
  [...groupBy(servers, keyOf)].flatMap(([key, group]) => (key && namesOf(group).length > 1 ? [group] : []));

/** Descriptions do not count: one server often names its own database or folder in them. */
export const twinsAmong = (servers: ScannedServer[]) =>
  groupsBy(servers, ({ tools }) => namesOf(tools).sort().join('\n')).flatMap((group) =>
    groupsBy(group, ({ tools }) =>
      canonical(Object.fromEntries(tools.map((tool) => [tool.name, tool.inputSchema]))),
    ),
  );

/** A sentence on how the entries of one program differ. It names settings, and never their values. */
export function differences(servers: ScannedServer[]): string {
  const launches = servers.flatMap(({ launch }) => launch ?? []);
  if (launches.length < 2) return '';
  type Launch = (typeof launches)[number];
  const varies = (part: (launch: Launch) => unknown) =>
    distinct(launches.map((launch) => canonical(part(launch)))).length > 1;
  const varyingKeys = (map: 'env' | 'headers') =>
    distinct(launches.flatMap((launch) => Object.keys(launch[map]))).filter((key) =>
      varies((launch) => launch[map][key]),
    );
  const parts = [
    ...(varies(({ url }) => url) ? ['their URL'] : []),
    ...(varies(({ command }) => command[0]) ? ['their command'] : []),
    ...(varies(({ command }) => command.slice(1)) ? ['their arguments'] : []),
    ...varyingKeys('env').map((name) => `the variable ${name}`),
    ...varyingKeys('headers').map((name) => `the header ${name}`),
  ];
  return parts.length > 0 ? ` The entries differ in ${listOf(parts)}.` : ' The entries do not differ.';
}

const PRACTICE = wordSet('staging stage stg preprod dev development test sandbox local scratch');

/** The name that sounds most like production, and of equals the first. */
export function mostWorthProtecting(names: string[]): string {
  const serious = names.filter((name) => !wordsOf(name).some(PRACTICE.has));
  return (serious.find(isProduction) ?? serious[0] ?? names[0]) as string;
}

/** Advises guarding one of the twins. Twins that only read need no guard, and one guard is enough. */
export function protectAdvice(
  twins: ScannedServer[],
  { store, protectedServers }: ScanInput,
): string | undefined {
  if (twins.some(({ name }) => protectedServers?.includes(name))) return undefined;
  if (twins[0]?.tools.every(({ annotations }) => annotations?.readOnlyHint)) return undefined;
  const name = mostWorthProtecting(namesOf(twins));
  const options = store ? ` --store ${shellWord(store)}` : '';
  return `To be asked before each write to ${name}, run: mcp-attrib rules protect ${operandWith(name, options)}`;
}

export function sameIdentities(input: ScanInput): Finding[] {
  // A prefix would not help those whose keys clash, and they have a finding of their own.
  const clashing = new Set(clashingKeys(input).flat());
  const others = input.servers.filter((server) => !clashing.has(server));
  const atOneUrl = groupsBy(others, ({ launch }) => launch?.url);
  const announcing = groupsBy(others, ({ serverInfo }) => serverInfo?.name).filter(
    (group) => !atOneUrl.some((other) => group.every((server) => other.includes(server))),
  );
  const finding = (group: ScannedServer[], how: string): Finding => {
    // If a tool that they all had would not collide, then their keys or prefixes keep them apart.
    const probes = new Map<Server, ScannedServer>(
      group.map((server) => [{ ...server, tools: [{ name: 'probe' }] }, server]),
    );
    const unseparated = collisionsAmong([...probes.keys()], input.client.naming).flatMap(({ claims }) =>
      claims.flatMap(({ server }) => probes.get(server) ?? []),
    );
    const isRisky = unseparated.length > 0;
    const affected = isRisky ? unseparated : group;
    const servers = namesOf(affected);
    const risk = isRisky
      ? 'A client may mix them up, drop one or share a login between them.'
      : 'Their keys or prefixes tell them apart.';
    return {
      kind: 'same_identity',
      severity: isRisky ? 'warning' : 'info',
      servers,
      tools: [],
      message: `${listOf(servers)} ${how}.${differences(affected)} ${risk}`,
      fix: isRisky ? prefixFix(affected, input, 'all') : 'Nothing to do.',
    };
  };
  return [
    ...atOneUrl.map((group) => finding(group, 'have the same URL')),
    ...announcing.map((group) => finding(group, `announce the same name, "${group[0].serverInfo?.name}"`)),
  ];
}
