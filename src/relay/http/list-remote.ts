import { SignInRequired } from '../../oauth/sign-in-required.ts';
import { version } from '../../package.ts';
import type { Tool } from '../../record/catalog.ts';
import { asArray, asObject, asString, type Json, type JsonObject } from '../../record/json.ts';
import { maskKnown } from '../../record/mask.ts';
import type { ServerInfo } from '../../record/session.ts';
import { UserError } from '../../user-error.ts';
import { messagesIn } from '../messages.ts';
import { readBody } from './bodies.ts';
import { Connection } from './connection.ts';
import { Endpoint } from './endpoint.ts';
import { Exchange, Inbox } from './exchange.ts';
import { describeFailure } from './failure.ts';
import { Refusal } from './refusal.ts';
import { isOk } from './request.ts';
import { Stop } from './stop.ts';
import { type Headers, type Target, targetOf } from './target.ts';

export { SignInRequired };

const PROBE_MS = 3000;
const MAX_METADATA_BYTES = 1 << 20;
const META = 'io.modelcontextprotocol/';
const clientInfo = { name: 'mcp-attrib', version };
const STATELESS = {
  _meta: {
    [`${META}protocolVersion`]: '2026-07-28',
    [`${META}clientInfo`]: clientInfo,
    [`${META}clientCapabilities`]: {},
  },
};

interface Greeting {
  capabilities?: Json;
  info?: Json;
  /** What each later request must carry. */
  params: JsonObject;
}

export const isDenial = (error: unknown): error is Refusal =>
  error instanceof Refusal && (error.status === 401 || error.status === 403);

/** The handshake comes first, since nearly every server takes it. */
async function greet(connection: Connection): Promise<Greeting> {
  try {
    const hello = { protocolVersion: '2025-11-25', capabilities: {}, clientInfo };
    const { capabilities, serverInfo } = await connection.ask('initialize', hello);
    await connection.carry(Exchange.own({ method: 'notifications/initialized' }));
    return { capabilities, info: serverInfo, params: {} };
  } catch (error) {
    if (error instanceof SignInRequired || isDenial(error)) throw error;
    const found = await connection.ask('server/discover', STATELESS).catch((second) => {
      throw second instanceof SignInRequired || isDenial(second) ? second : error;
    });
    const info = found.serverInfo ?? asObject(found._meta)[`${META}serverInfo`];
    return { capabilities: found.capabilities, info, params: STATELESS };
  }
}

/** Greets the server, does `work`, and leaves neither a session nor a connection behind. */
export async function visit<T>(
  endpoint: Endpoint,
  timeoutMs: number,
  work: (connection: Connection, greeting: Greeting) => Promise<T>,
): Promise<T> {
  const inbox = new Inbox(() => undefined);
  const connection = new Connection(endpoint, inbox);
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<never>((_, reject) => {
    timer = setTimeout(reject, timeoutMs, new Error(`it gave no answer within ${timeoutMs / 1000} s`));
  });
  try {
    return await Promise.race([greet(connection).then((greeting) => work(connection, greeting)), late]);
  } finally {
    clearTimeout(timer);
    inbox.close();
    await connection.close();
  }
}

/** Every tool of a remote server. It uses a stored login if there is one, and logs nothing. */
export async function listRemoteTools(server: {
  name: string;
  url: string;
  headers?: Headers;
  store: string;
  timeoutMs: number;
}): Promise<{ tools: Tool[]; serverInfo?: ServerInfo }> {
  const target = targetOf(server.name, server.url, server.headers);
  const list = async (connection: Connection, { capabilities, info, params }: Greeting) => {
    const tools = await connection.listTools(params).catch((error) => {
      // A server of prompts or resources alone may refuse the question.
      if (asObject(capabilities).tools || error instanceof SignInRequired || isDenial(error)) throw error;
      return [];
    });
    const text = (key: string) => {
      const value = asString(asObject(info)[key]);
      return value && maskKnown(value, target.secrets);
    };
    const serverInfo = { name: text('name'), title: text('title'), version: text('version') };
    return { tools, serverInfo: info ? serverInfo : undefined };
  };
  return visit(new Endpoint(target, server.store), server.timeoutMs, list).catch((error) => {
    throw error instanceof SignInRequired ? error : new UserError(describeFailure(target, error));
  });
}

export async function advertisesSignIn(target: Target): Promise<boolean> {
  const endpoint = new Endpoint(target);
  const isThere = async (path: string) => {
    const url = new URL(`/.well-known/oauth-protected-resource${path}`, target.url);
    const reply = await endpoint.request({ method: 'GET', stop: Stop.after(PROBE_MS) }, url);
    const [metadata] = messagesIn(await readBody(reply.body, PROBE_MS, MAX_METADATA_BYTES));
    return (
      isOk(reply) && (metadata?.resource !== undefined || asArray(metadata?.authorization_servers).length > 0)
    );
  };
  const paths = new Set([target.url.pathname.replace(/\/$/, ''), '']);
  return (await Promise.all([...paths].map((path) => isThere(path).catch(() => false)))).includes(true);
}

/**
 * Whether a client would sign in to this server, or undefined if it cannot be reached. One that accepts the
 * entry's own Authorization header needs no sign-in, whatever else it offers.
 */
export async function needsSignIn(url: string, headers?: Headers): Promise<boolean | undefined> {
  try {
    const target = targetOf('the server', url, headers);
    const [denied, advertised] = await Promise.all([
      visit(new Endpoint(target), PROBE_MS, async () => false).catch((error) => isDenial(error) || undefined),
      !target.headers.authorization && advertisesSignIn(target),
    ]);
    return advertised || denied;
  } catch {
    return undefined;
  }
}
