import type { Client, Naming } from './client.ts';

const flat: Client = { id: 'flat', announces: [], naming: { toolName: (_server, tool) => tool } };

export const clients: Client[] = [flat];

/** By profile id, or by the name that a client announces. */
export const findClient = (name: string | undefined) =>
  clients.find((client) => client.id === name || client.announces.includes(name ?? ''));

/** An unknown client is taken to be flat. */
export const namingOf = (name: string | undefined): Naming => (findClient(name) ?? flat).naming;

/** The project that a config file belongs to, or undefined for a user's own config. */
export function projectOfSource(source: string, home: string): string | undefined {
  const project = /^(.*)[/\\](?:\.mcp\.json|\.\w+[/\\]mcp\.json)$/.exec(source)?.[1];
  return project === home ? undefined : project;
}
