// Servers that look alike: by their tools, or by who they say they are.

import { isObject } from '../../record/json.ts';
import { shellWord } from '../../record/printable.ts';
import { listOf } from '../../record/wording.ts';
import { type Group, groupBy } from '../group-by.ts';
import { distinct, type Finding, namesOf, type Scanned, type Scene } from './finding.ts';
import { prefixAdvice } from './prefixes.ts';

/** Equal for values that differ only in the order of their keys. */
export const canonical = (value: unknown) =>
  JSON.stringify(value, (_key, inner) =>
    isObject(inner) ? Object.fromEntries(Object.entries(inner).sort(([a], [b]) => (a < b ? -1 : 1))) : inner,
  );

const groupsBy = (servers: Scanned[], keyOf: (server: Scanned) => string | undefined): Group<Scanned>[] =>
  [...groupBy(servers, keyOf)].flatMap(([key, group]) => (key && namesOf(group).length > 1 ? [group] : []));

/** Descriptions do not count: one server often names its own database or folder in them. */
export const twinsAmong = (servers: Scanned[]) =>
  groupsBy(servers, ({ tools }) => namesOf(tools).sort().join('\n')).flatMap((group) =>
    groupsBy(group, ({ tools }) =>
      canonical(Object.fromEntries(tools.map((tool) => [tool.name, tool.inputSchema]))),
    ),
  );

/** A sentence on how the entries of one program differ. It names settings, and never their values. */
export function differences(servers: Scanned[]): string {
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

export function sameIdentities(scene: Scene): Finding[] {
  const atOneUrl = groupsBy(scene.servers, ({ launch }) => launch?.url);
  const announcing = groupsBy(scene.servers, ({ serverInfo }) => serverInfo?.name).filter(
    (group) => !atOneUrl.some((other) => group.every((server) => other.includes(server))),
  );
  const finding = (group: Scanned[], how: string): Finding => {
    const unseparated = groupsBy(group, ({ prefix }) => `:${prefix ?? ''}`).flat();
    const isRisky = unseparated.length > 0;
    const affected = isRisky ? unseparated : group;
    const servers = namesOf(affected);
    const risk = isRisky
      ? 'A client may mix them up, drop one or share a login between them.'
      : 'Prefixes tell them apart.';
    const options = servers.map((name) => `--server ${shellWord(name)}`).join(' ');
    const fix = scene.install
      ? `Run: ${scene.install(`--prefix all ${options}`)}`
      : prefixAdvice(affected, scene);
    return {
      kind: 'same_identity',
      severity: isRisky ? 'warning' : 'info',
      servers,
      tools: [],
      message: `${listOf(servers)} ${how}.${differences(affected)} ${risk}`,
      fix: isRisky ? fix : 'Nothing to do.',
    };
  };
  return [
    ...atOneUrl.map((group) => finding(group, 'have the same URL')),
    ...announcing.map((group) => finding(group, `announce the same name, "${group[0].serverInfo?.name}"`)),
  ];
}
