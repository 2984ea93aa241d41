// Decides whether a call must be stopped, and says why. It does no I/O: peers.ts and live-rules.ts find the facts.
import { shellWord } from '../../base/printable.ts';
import type { Naming } from '../../model/clients/client.ts';
import { type Collision, rivalKey } from '../../model/collision.ts';
import { describeRule, namesItsTool, type Rule } from '../../model/rule.ts';
import type { Session } from '../../model/session.ts';

const NAMES_SHOWN = 5;

/** The tools that a server is known to have listed. Empty if it has never come up, undefined if never started. */
type KnownTools = (server: string) => string[] | undefined;

/**
 * Of the rules that match a call, the first that applies decides. It is broken if it names another server, which
 * need not be running. A rule with a wildcard for the tool applies only if its server may offer this tool.
 */
export function findBrokenRule(
  call: { server: string; tool: string },
  matching: Rule[],
  knownTools: KnownTools,
): Rule | undefined {
  const mayOffer = (server: string) => {
    const names = knownTools(server);
    return names?.length === 0 || names?.some((name) => rivalKey(name) === rivalKey(call.tool));
  };
  const deciding = matching.find(
    (rule) => rule.server === call.server || namesItsTool(rule) || mayOffer(rule.server),
  );
  return deciding?.server === call.server ? undefined : deciding;
}

/** Nothing is stopped on a guess, whether about who the peers are or about how the client names tools. */
export const mayStopCollisions = ({ host_uncertain }: Pick<Session, 'host_uncertain'>, naming: Naming) =>
  !host_uncertain && !naming.assumed;

export const serversIn = (collisions: Collision[]) => [
  ...new Set(collisions.flatMap(({ claims }) => claims.map(({ server }) => server.name))),
];

/** The configs are named, since `install` does not find one that lies where no client keeps its own. */
export function describeFix(colliding: Pick<Session, 'transport' | 'source'>[]): string {
  if (colliding[0]?.transport === 'library') return 'give each a `prefix` in attribute()';
  const configs = new Set(
    colliding.flatMap(({ source }) => (source ? ` --config ${shellWord(source)}` : [])),
  );
  return `run \`mcp-attrib install --prefix auto${[...configs].join('')}\` and restart the client`;
}

/** Why a call must not go on. */
export type Objection = { rule: Rule } | { tool: string; collisions: Collision[]; fix: string };

/** In words for the model, which gets them as the call's result. */
export function describeObjection(server: string, objection: Objection): string {
  const reason =
    'rule' in objection
      ? `the user's rule says that ${describeRule(objection.rule)}. Call it there instead. If that server is not available, tell the user.`
      : `${serversIn(objection.collisions).join(' and ')} share the tool name ${objection.tool}, so it could reach the wrong one. Ask the user to ${objection.fix}.`;
  return `mcp-attrib stopped this call, and nothing was sent to ${server}: ${reason}`;
}

/** For the user, when a server has listed its tools. */
export function describeCollisions(collisions: Collision[], naming: Naming, fix: string): string {
  const names = collisions.slice(0, NAMES_SHOWN).map(({ name }) => name);
  const more = collisions.length > NAMES_SHOWN ? ` and ${collisions.length - NAMES_SHOWN} more` : '';
  const shared = `${serversIn(collisions).join(' and ')} share ${names.join(', ')}${more}`;
  return naming.assumed
    ? `possible collision: ${shared}, and it is not known whether this client tells them apart. To fix it, ${fix}.`
    : `collision: ${shared}, so calls may reach the wrong one. To fix it, ${fix}.`;
}
