import type { Tool } from '../model/catalog.ts';
import type { Naming } from '../model/clients/client.ts';
import { collisionsAmong, type Offering, rivalKey } from '../model/collision.ts';
import type { Rival } from './case.ts';

/** A server as one catalog shows it. */
export interface Listed extends Offering {
  identity: string;
  /** The catalog is known to hold every tool. */
  complete: boolean;
  /** Tools that the client filters out, which are not in `tools`. */
  hidden: Tool[];
}

export function namesake(tools: Tool[], name: string): Tool | undefined {
  const key = rivalKey(name);
  return tools.find((tool) => tool.name === name) ?? tools.find((tool) => rivalKey(tool.name) === key);
}

const toolNames = ({ tools, hidden }: Listed) =>
  [...tools, ...hidden]
    .map(({ name }) => name)
    .sort()
    .join('\n');

/** How `peer` contests a call of `tool` on `own`, if it does. */
export function rivalry(own: Listed, peer: Listed, tool: string, naming: Naming): Rival | undefined {
  // A name that the server is known not to show cannot be one that the client confused.
  const shown = own.complete ? own.tools.filter(({ name }) => name === tool) : [{ name: tool }];
  const [collision] = collisionsAmong([{ ...own, tools: shown }, peer], naming);
  const contesting =
    collision?.claims.find(({ server }) => server === peer)?.tool ?? namesake(peer.tools, tool);
  if (!contesting) return undefined;
  const twin = own.complete && peer.complete && toolNames(own) === toolNames(peer);
  return {
    name: peer.name,
    key: peer.identity,
    tool: contesting,
    collides: collision !== undefined,
    twin,
  };
}
