import { UserError } from '../../base/errors.ts';
import { asArray, asObject } from '../../base/json.ts';
import { storeDir } from '../../base/store-dir.ts';
import { checkedPrefix } from '../../configs/wrap-flags.ts';
import { targetOf } from '../../mcp/net/target.ts';
import { knownSecrets } from '../../model/privacy/known-secrets.ts';
import type { CaptureOptions } from '../../model/wrap-options.ts';
import { instrument, type Transport } from './instrument.ts';
import { TransportSession } from './transport-session.ts';

/** The process's secrets, and those that an SDK transport was given, which both major versions keep alike. */
function secretsOfTransport(transport: object): string[] {
  const { _serverParams, _url, _requestInit } = transport as Record<string, unknown>;
  const { env, args } = asObject(_serverParams);
  const given = Object.fromEntries(
    Object.entries(asObject(env)).map(([name, value]) => [name, `${value ?? ''}`]),
  );
  const secrets = [...knownSecrets(process.env, asArray(args).map(String)), ...knownSecrets(given, [])];
  if (!(_url instanceof URL)) return secrets;
  const headers = Object.fromEntries(new Headers((_requestInit as RequestInit | undefined)?.headers));
  return [...secrets, ...targetOf('the transport', _url.href, headers).secrets];
}

/** A client transport of either major version of the SDK. */
export interface ClientTransport {
  start(): Promise<void>;
  send(message: never, options?: never): Promise<void>;
  close(): Promise<void>;
}

export interface AttributeOptions {
  /** The server's name in the log. */
  name: string;
  /** Goes before every tool name that the client sees. */
  prefix?: string | undefined;
  /** `block` also stops calls to colliding names and calls that break a rule. Default: `warn`. */
  onCollision?: 'warn' | 'block';
  /** Puts the guard's question to your user, and returns true to let the call go on. Without it the call is refused. */
  ask?: CaptureOptions['ask'];
  /** `keys` logs no argument values. Default: `summary`. */
  args?: 'summary' | 'keys';
  /** The client whose naming applies. Default: the name that the client announces. */
  client?: string | undefined;
  /** Servers of one group are peers. Default: all servers of this process. */
  group?: string | undefined;
  /** Default: `$MCP_ATTRIB_STORE` or `~/.mcp-attrib`. */
  store?: string | undefined;
}

const attributed = new WeakSet<ClientTransport>();

/** A mistyped `keys` or `block` must not quietly mean the laxer default. */
function choice<T extends string>(option: string, given: T | undefined, choices: [T, T]): T {
  if (given === undefined || choices.includes(given)) return given ?? choices[0];
  throw new UserError(`attribute: ${option} takes '${choices.join("' or '")}'.`);
}

/** Logs every tool call that goes through `transport`, and returns the same transport. */
export function attribute<T extends ClientTransport>(transport: T, options: AttributeOptions): T {
  if (typeof transport?.send !== 'function' || typeof options?.name !== 'string' || !options.name) {
    throw new UserError("attribute takes a transport and its server's name: attribute(transport, { name }).");
  }
  if (attributed.has(transport))
    throw new UserError(`the transport of ${options.name} is attributed already.`);
  const capture = {
    name: options.name,
    store: storeDir(options.store),
    prefix: checkedPrefix(options.prefix),
    onCollision: choice('onCollision', options.onCollision, ['warn', 'block']),
    args: choice('args', options.args, ['summary', 'keys']),
    ask: options.ask,
    client: options.client,
    group: options.group,
    hide: [],
    only: [],
    sqlite: false,
  };
  instrument(
    transport as unknown as Transport,
    () => new TransportSession(capture, secretsOfTransport(transport)),
  );
  attributed.add(transport);
  return transport;
}
