// What this product asks a server itself, over any transport: who it is, and which tools it has.

import { asObject, asString, isTooDeep, type JsonObject, MAX_DEPTH } from '../base/json.ts';
import { version } from '../base/package.ts';
import { count } from '../base/wording.ts';
import { MAX_TOOLS, type Tool, toolsIn } from '../model/catalog.ts';
import type { ServerInfo } from '../model/server.ts';
import { META, serverInfoIn } from './messages.ts';
import { HttpError, isDenial } from './net/refusal.ts';

export const MAX_LIST_BYTES = 64 << 20;
// `messagesIn` may have dropped part of a page with more values, and a missing tool would hide a collision.
const MAX_PAGE_VALUES = 500_000;

const clientInfo = { name: 'mcp-attrib', version };
const STATELESS = {
  _meta: {
    [`${META}protocolVersion`]: '2026-07-28',
    [`${META}clientInfo`]: clientInfo,
    [`${META}clientCapabilities`]: {},
  },
};

export interface Channel {
  /** Resolves to the response. */
  request(method: string, params: JsonObject): Promise<JsonObject>;
  notify(method: string): Promise<void>;
}

export interface Greeting {
  offersTools: boolean;
  serverInfo?: ServerInfo;
  /** What each later request must carry. */
  params: JsonObject;
}

export interface ToolListing {
  tools: Tool[];
  serverInfo?: ServerInfo;
}

class Declined extends Error {}

/** The server has heard the question, and does not take it. */
const isDeclined = (error: unknown) =>
  error instanceof Declined || (error instanceof HttpError && !isDenial(error));

async function ask(channel: Channel, method: string, params: JsonObject): Promise<JsonObject> {
  const { result, error } = await channel.request(method, params);
  if (error) throw new Declined(`it refused ${method}: ${asObject(error).message}`);
  return asObject(result);
}

function greetingIn(result: JsonObject, params: JsonObject): Greeting {
  const info = serverInfoIn(result);
  const [name, title, version] = ['name', 'title', 'version'].map((key) => asString(asObject(info)[key]));
  const offersTools = Boolean(asObject(result.capabilities).tools);
  return { offersTools, serverInfo: info ? { name, title, version } : undefined, params };
}

/** Some older servers exit at any request before `initialize`, while a newer one only declines that. */
export async function greet(channel: Channel): Promise<Greeting> {
  try {
    const hello = { protocolVersion: '2025-11-25', capabilities: {}, clientInfo };
    const result = await ask(channel, 'initialize', hello);
    await channel.notify('notifications/initialized');
    return greetingIn(result, {});
  } catch (error) {
    if (!isDeclined(error)) throw error;
    const result = await ask(channel, 'server/discover', STATELESS).catch((second) => {
      throw isDeclined(second) ? error : second;
    });
    return greetingIn(result, STATELESS);
  }
}

/** A page as JSON. A big integer, such as the maximum of a schema, becomes a plain number. */
function serializePage(page: JsonObject): string {
  if (isTooDeep(page)) throw new Error(`its list nests deeper than ${MAX_DEPTH} levels`);
  let values = 0;
  return JSON.stringify(page, (_key, value) => {
    if (++values > MAX_PAGE_VALUES)
      throw new Error(`a page of its list has more than ${count(MAX_PAGE_VALUES)} values`);
    return typeof value === 'bigint' ? Number(value) : value;
  });
}

export async function listPages(channel: Channel, params: JsonObject): Promise<Tool[]> {
  const tools = new Map<string, Tool>();
  const cursors = new Set<string>();
  for (let from = {}, bytes = 0; ; ) {
    const text = serializePage(await ask(channel, 'tools/list', { ...params, ...from }));
    bytes += Buffer.byteLength(text);
    if (bytes > MAX_LIST_BYTES) throw new Error(`its list is over ${MAX_LIST_BYTES >> 20} MiB`);
    const { tools: page, nextCursor: cursor } = JSON.parse(text);
    for (const tool of toolsIn(page)) tools.set(tool.name, tool);
    if (tools.size > MAX_TOOLS) throw new Error(`it lists more than ${count(MAX_TOOLS)} tools`);
    if (typeof cursor !== 'string') {
      if (page === null || Array.isArray(page)) return [...tools.values()];
      throw new Declined('its answer to tools/list holds no list');
    }
    if (cursors.has(cursor) || cursors.size > MAX_TOOLS) throw new Error('its list of tools never ends');
    cursors.add(cursor);
    from = { cursor };
  }
}

export async function listTools(channel: Channel): Promise<ToolListing> {
  const { offersTools, serverInfo, params } = await greet(channel);
  const tools = await listPages(channel, params).catch((error) => {
    // A server of prompts or resources alone may decline the question.
    if (offersTools || !isDeclined(error)) throw error;
    return [];
  });
  return { tools, serverInfo };
}

/** Rejects once the time is up. */
export async function within<T>(timeoutMs: number, work: Promise<T>): Promise<T> {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<never>((_, reject) => {
    timer = setTimeout(reject, timeoutMs, new Error(`it gave no answer within ${timeoutMs / 1000} s`));
  });
  return Promise.race([work, late]).finally(() => clearTimeout(timer));
}
