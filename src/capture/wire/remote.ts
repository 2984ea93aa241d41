import { once } from 'node:events';
import { constants } from 'node:os';
import { PassThrough, type Writable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { warn } from '../../base/warn.ts';
import { lineSink } from '../../mcp/framing.ts';
import { Bridge } from '../../mcp/http/bridge.ts';
import { Endpoint } from '../../mcp/http/endpoint.ts';
import { type Deliver, Inbox } from '../../mcp/http/inbox.ts';
import { headersFromEnv, type Target, targetOf } from '../../mcp/net/target.ts';
import { maskKnown } from '../../model/privacy/mask.ts';
import type { EndReason } from '../../model/session.ts';
import type { WrapOptions } from '../../model/wrap-options.ts';
import { Interceptor } from './interceptor.ts';
import { connect, exit, SIGNALS } from './pipes.ts';

// A client gives a server two seconds after closing its stdin, and two more after SIGTERM.
const FINISH_MS = 2000;
const CLOSE_MS = 1000;
const FLUSH_MS = 10_000;

/** Writes lines for the client. While it is behind with its reading, all writers get one promise to wait on. */
function deliverTo(stream: Writable): Deliver {
  let lagging: Promise<void> | undefined;
  return (line) => {
    if (!stream.writable || stream.write(line)) return undefined;
    lagging ??= once(stream, 'drain').then(() => {
      lagging = undefined;
    });
    return lagging;
  };
}

/** The host and port, for the log. The rest of the URL may hold a key. */
const serverAddress = ({ url, secrets }: Target) =>
  `${maskKnown(url.hostname, secrets)}:${url.port || (url.protocol === 'https:' ? 443 : 80)}`;

/** A stdio server to the client, and an HTTP client to the server. It ends only when the client does. */
export async function relayRemote(options: WrapOptions): Promise<void> {
  const target = targetOf(options.name, options.url as string, headersFromEnv(options), options.source);
  const interceptor = new Interceptor(options, 'http', target.secrets, serverAddress(target));
  await interceptor.claimPrefix();

  const input = new PassThrough();
  const bridge = new Bridge(new Endpoint(target, options.store), new Inbox(deliverTo(input)), warn);
  const output = lineSink((line) => bridge.send(line));
  const client = { input: process.stdin, output: process.stdout };
  const clientLeft = Promise.race([
    connect(client, { input, output }, interceptor, options.prefix !== undefined),
    once(process.stdout, 'error'),
  ]);
  let signal: (typeof SIGNALS)[number] | undefined;
  const signalled = new Promise<void>((resolve) => {
    for (const name of SIGNALS) {
      process.on(name, () => {
        signal ??= name;
        resolve();
      });
    }
  });
  const atMost = (ms: number, work: Promise<unknown>) => Promise.race([work, sleep(ms), signalled]);

  await Promise.race([clientLeft, signalled]);
  const end_reason: EndReason = signal ? 'signal' : 'client_closed';
  await new Promise((resolve) => output.end(resolve));
  await atMost(FINISH_MS, bridge.finish());
  await Promise.race([bridge.close(), sleep(CLOSE_MS)]);
  await atMost(FLUSH_MS, flushed(input));
  interceptor.end({ end_reason });
  exit(signal ? 128 + constants.signals[signal] : 0, client.input);
}

/** Resolves when the client has all that was delivered. */
async function flushed(input: PassThrough): Promise<void> {
  await new Promise((resolve) => input.end().once('close', resolve));
  await new Promise((resolve) => process.stdout.write('', resolve));
}
