import { errorMessage, UserError } from '../../base/errors.ts';
import { isObject } from '../../base/json.ts';

/** Tools, or just their names. */
export type ToolList = readonly (string | { readonly name: string })[];

export interface ToolPage {
  tools: ToolList;
  nextCursor?: string | undefined;
}

/** A connected client of either major version of the SDK, or a server of `@openai/agents`. */
export interface ToolLister {
  listTools(params?: { cursor?: string }): Promise<ToolList | ToolPage>;
}

/** Tools by their names, as the AI SDK's `client.tools()` gives them. */
type ToolSet = Readonly<Record<string, { readonly inputSchema?: unknown; readonly execute?: unknown }>>;

export type ToolSource = ToolList | ToolPage | ToolLister | ToolSet;

/** Sources by their servers' names, or a list of sources that each have a `name`. */
export type NamedServers =
  | Readonly<Record<string, ToolSource>>
  | ReadonlyMap<string, ToolSource>
  | readonly ({ readonly name: string } & (ToolPage | ToolLister))[];

const MAX_PAGES = 10_000;

const isList = (value: unknown): value is ToolList => Array.isArray(value);

/** Only a plain object will do: a promise that was not awaited has no keys, and would pass for no tools. */
const isToolSet = (value: unknown): value is ToolSet =>
  isObject(value) &&
  [null, Object.prototype].includes(Object.getPrototypeOf(value)) &&
  Object.values(value).every((tool) => isObject(tool) && ('inputSchema' in tool || 'execute' in tool));

async function ask(
  client: ToolLister & { getServerCapabilities?(): { tools?: unknown } },
): Promise<ToolList> {
  // The SDK's second version would answer with an empty list, which must not pass for "no collisions".
  if (client.getServerCapabilities && !Reflect.get(client, 'transport'))
    throw new Error('it is not connected');
  const capabilities = client.getServerCapabilities?.();
  if (capabilities && !capabilities.tools) return [];
  const pages: ToolList[] = [];
  for (let page = await client.listTools(); pages.length < MAX_PAGES; ) {
    pages.push(isList(page) ? page : page.tools);
    if (isList(page) || typeof page.nextCursor !== 'string') return pages.flat();
    page = await client.listTools({ cursor: page.nextCursor });
  }
  throw new Error('its list never ends');
}

async function fetchTools(source: ToolSource): Promise<{ name: string }[]> {
  if (isToolSet(source)) return Object.keys(source).map((name) => ({ name }));
  const asked = typeof (source as ToolLister)?.listTools === 'function';
  const list = isList(source)
    ? source
    : asked
      ? await ask(source as ToolLister)
      : (source as ToolPage)?.tools;
  const names = isList(list) ? list.map((tool) => (typeof tool === 'string' ? tool : tool?.name)) : undefined;
  if (names?.every((name) => typeof name === 'string')) return names.map((name) => ({ name }));
  throw new Error('give a connected client, or a list of tools or of their names');
}

/** Each server's whole list. Rejects if one cannot be had, since a missing list hides collisions. */
export async function fetchToolLists(
  servers: NamedServers,
): Promise<{ name: string; tools: { name: string }[] }[]> {
  const named: [string, ToolSource][] = Array.isArray(servers)
    ? servers.map((server) => [server?.name, server])
    : servers instanceof Map
      ? [...servers]
      : Object.entries(servers);
  const names = new Set<string>();
  for (const [name] of named) {
    if (typeof name !== 'string') throw new UserError('each server needs a name, as in { github, linear }.');
    if (names.has(name)) throw new UserError(`two servers are named ${name}. Give each a name of its own.`);
    names.add(name);
  }
  const list = async ([name, source]: [string, ToolSource]) => ({
    name,
    tools: await fetchTools(source).catch((cause) => {
      throw new UserError(`cannot list the tools of ${name}: ${errorMessage(cause)}`, { cause });
    }),
  });
  return Promise.all(named.map(list));
}
