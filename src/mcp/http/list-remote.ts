// Short connections to a remote server, for `scan`, `install` and `login`.

import { UserError } from '../../base/errors.ts';
import { asArray } from '../../base/json.ts';
import { maskKnown } from '../../model/privacy/mask.ts';
import { type Channel, greet, listTools, MAX_LIST_BYTES, type ToolListing, within } from '../handshake.ts';
import { messagesIn } from '../messages.ts';
import { readBody } from '../net/bodies.ts';
import { isDenial } from '../net/refusal.ts';
import { isOk } from '../net/request.ts';
import { type Headers, type Target, targetOf } from '../net/target.ts';
import { SignInRequired } from '../oauth/sign-in-required.ts';
import { HttpConnection } from './connection.ts';
import { Endpoint } from './endpoint.ts';
import { describeFailure } from './failure.ts';
import { Inbox } from './inbox.ts';

export { SignInRequired };

const PROBE_MS = 3000;
const MAX_METADATA_BYTES = 1 << 20;

/** Does `work`, and leaves neither a session nor a connection behind. */
export async function withConnection<T>(
  endpoint: Endpoint,
  timeoutMs: number,
  work: (channel: Channel) => Promise<T>,
): Promise<T> {
  const inbox = new Inbox(() => undefined, MAX_LIST_BYTES);
  const connection = new HttpConnection(endpoint, inbox);
  try {
    return await within(timeoutMs, work(connection));
  } finally {
    inbox.close();
    await connection.close();
  }
}

/** Every tool of a remote server. It uses a stored login if there is one, and logs nothing. */
export async function listRemoteTools(server: {
  name: string;
  url: string;
  headers?: Headers;
  source?: string;
  store: string;
  timeoutMs: number;
}): Promise<ToolListing> {
  const target = targetOf(server.name, server.url, server.headers, server.source);
  try {
    const { tools, serverInfo } = await withConnection(
      new Endpoint(target, server.store),
      server.timeoutMs,
      listTools,
    );
    const info = Object.entries(serverInfo ?? {}).map(([key, text]) => [
      key,
      text && maskKnown(text, target.secrets),
    ]);
    return { tools, serverInfo: serverInfo && Object.fromEntries(info) };
  } catch (error) {
    throw error instanceof SignInRequired ? error : new UserError(describeFailure(target, error));
  }
}

export async function advertisesSignIn(target: Target): Promise<boolean> {
  const endpoint = new Endpoint(target);
  const isThere = async (path: string) => {
    const url = new URL(`/.well-known/oauth-protected-resource${path}`, target.url);
    const reply = await endpoint.request({ method: 'GET', signal: AbortSignal.timeout(PROBE_MS) }, url);
    const [metadata] = messagesIn(await readBody(reply.body, MAX_METADATA_BYTES));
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
      withConnection(new Endpoint(target), PROBE_MS, greet).then(
        () => false,
        (error) => isDenial(error) || undefined,
      ),
      !target.headers.authorization && advertisesSignIn(target),
    ]);
    return advertised || denied;
  } catch {
    return undefined;
  }
}
