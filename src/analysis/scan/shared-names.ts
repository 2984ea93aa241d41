// Tool names that several servers have: collisions, and the overlaps that a client tells apart.

import { distinct, groupBy } from '../../base/collections.ts';
import { listOf } from '../../base/wording.ts';
import { FLAT } from '../../model/clients/naming.ts';
import { type Claim, collisionsAmong, rivalKey, sharedNames } from '../../model/collision.ts';
import type { Finding } from '../../model/finding.ts';
import { isWriteTool } from '../../model/writes.ts';
import { namesOf, type ScanInput, type ScannedServer } from './input.ts';
import { clashingKeys } from './namespaces.ts';
import { prefixFix, usablePrefix } from './prefixes.ts';
import { canonical, differences, protectAdvice, twinsAmong } from './twins.ts';

const SETTLING = {
  overwrites: 'keeps one and silently drops the rest',
  refuses: 'refuses the whole list of tools',
  numbers: 'adds a number that can move to another server at each start',
};

const serversOf = (claims: Claim[]): ScannedServer[] => distinct(claims.map(({ server }) => server));
const toolsOf = (claims: Claim[]) =>
  namesOf(claims.map(({ tool }) => tool).sort((a, b) => Number(isWriteTool(b)) - Number(isWriteTool(a))));

function collisionFix(servers: ScannedServer[], input: ScanInput): string {
  const waiting = servers.filter(
    ({ prefix, wantedPrefix, unwrappable }) =>
      !unwrappable && (usablePrefix(wantedPrefix) ?? prefix) !== prefix,
  );
  const bare = servers.filter(({ wantedPrefix }) => wantedPrefix === undefined);
  if (input.installer && waiting.length > 0 && bare.length < 2)
    return `A "tool_prefix" counts only once it is applied. Run: ${input.installer.command(waiting)}`;
  return prefixFix(servers, input, 'auto');
}

function collision(claims: Claim[], input: ScanInput, areTwins: boolean): Finding {
  const servers = serversOf(claims);
  const tools = toolsOf(claims);
  const writes = claims.some(({ tool }) => isWriteTool(tool));
  const schemas = claims.map(({ tool }) => tool.inputSchema);
  const schemas_differ = schemas.includes(undefined)
    ? undefined
    : !areTwins && distinct(schemas.map(canonical)).length > 1;
  const { title, naming } = input.client;
  const settling = naming.settles && `In a collision ${title} ${SETTLING[naming.settles]}.`;
  const guess = naming.assumed && `How ${title} names tools is only assumed.`;
  const context =
    [settling, guess, ...servers.map(({ caveat }) => caveat)].filter(Boolean).join(' ') || undefined;
  const sentences = [
    areTwins
      ? `${listOf(namesOf(servers))} are one server configured ${servers.length > 2 ? `${servers.length} times` : 'twice'}, and collide on ${listOf(tools)}.${differences(servers)}`
      : `${listOf(tools)} ${tools.length > 1 ? 'are one name' : 'is'} on ${listOf(namesOf(servers))}.`,
    writes && 'A write can reach the wrong server.',
    schemas_differ !== undefined && (schemas_differ ? 'The schemas differ.' : 'The schemas are the same.'),
    context,
  ];
  return {
    kind: 'collision',
    severity: 'error',
    servers: namesOf(servers),
    tools,
    message: sentences.filter(Boolean).join(' '),
    fix: collisionFix(servers, input),
    protect: areTwins ? protectAdvice(servers, input) : undefined,
    writes,
    schemas_differ,
    context,
  };
}

function toldApart(
  kind: 'twins' | 'overlap',
  input: ScanInput,
  servers: ScannedServer[],
  tools: string[],
  what: string,
): Finding {
  const { title, naming } = input.client;
  const protect = kind === 'twins' ? protectAdvice(servers, input) : undefined;
  const about = { kind, servers: namesOf(servers), tools, protect };
  const subject = `${listOf(about.servers)} ${what}`;
  const names = new Set(tools);
  const wouldCollideBare = () =>
    collisionsAmong(servers, FLAT).some(({ claims }) => claims.some(({ tool }) => names.has(tool.name)));
  if (naming.assumed && !naming.flat && wouldCollideBare()) {
    const context = `${title} probably tells them apart, but that is only assumed. A prefix settles it, whatever the client does.`;
    return {
      ...about,
      severity: 'warning',
      message: `${subject} ${context}`,
      fix: prefixFix(servers, input, 'all'),
      context,
    };
  }
  const message = `${subject} Nothing collides, but the model can still pick the wrong one.`;
  return {
    ...about,
    severity: 'info',
    message,
    fix: protect ?? 'Nothing to do. To see what the model picks, run: mcp-attrib report',
  };
}

export function sharedNameFindings(input: ScanInput): Finding[] {
  const twins = twinsAmong(input.servers);
  const twinsOf = new Map(twins.flatMap((group) => group.map((server) => [server, group] as const)));
  /** The group of twins that makes all of these claims, if one does. */
  const withinTwins = (claims: Claim[]) => {
    const [group, ...others] = distinct(claims.map(({ server }) => twinsOf.get(server)));
    return others.length === 0 ? group : undefined;
  };

  const collisions = collisionsAmong(input.servers, input.client.naming);
  // Servers whose keys clash have one finding of their own, whatever their tools are.
  const clashing = new Set(clashingKeys(input).flat());
  const byName = collisions.filter(({ claims }) => !claims.every(({ server }) => clashing.has(server)));
  const findings = groupBy(byName, ({ name, claims }) =>
    withinTwins(claims) ? JSON.stringify(namesOf(serversOf(claims))) : `:${name}`,
  );
  const colliding = new Set(
    collisions.flatMap(({ claims }) => claims.map(({ server, tool }) => `${server.name}\n${tool.name}`)),
  );
  const collides = ({ server, tool }: Claim) => colliding.has(`${server.name}\n${tool.name}`);
  const collidingTwins = new Set(collisions.map(({ claims }) => withinTwins(claims)));

  return [
    ...[...findings.values()].map((group) => {
      const claims = group.flatMap(({ claims }) => claims);
      return collision(claims, input, withinTwins(claims) !== undefined);
    }),
    ...twins
      .filter(
        (group) =>
          !collidingTwins.has(group) &&
          !group.every((server) => server.tools.every((tool) => collides({ server, tool }))),
      )
      .map((group) =>
        toldApart(
          'twins',
          input,
          group,
          namesOf(group[0].tools),
          `are twins: they have the same tools.${differences(group)}`,
        ),
      ),
    ...sharedNames(input.servers, ({ tool }) => rivalKey(tool.name))
      .filter(({ claims }) => !withinTwins(claims) && !claims.every(collides))
      .map(({ claims }) =>
        toldApart('overlap', input, serversOf(claims), toolsOf(claims), `offer ${listOf(toolsOf(claims))}.`),
      ),
  ];
}
