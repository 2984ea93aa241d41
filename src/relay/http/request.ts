// One HTTP request. It goes through node:http, since undici adds half again to a wrapper's memory, unless
// the environment names a proxy.

import { readFileSync } from 'node:fs';
import type { Agent, IncomingHttpHeaders } from 'node:http';
import type { Readable } from 'node:stream';
import type { Dispatcher } from 'undici';
import { version } from '../../package.ts';
import { codeOf, UserError } from '../../user-error.ts';
import type { Stop } from './stop.ts';
import type { Headers } from './target.ts';

export interface Request {
  method: string;
  headers?: Headers;
  body?: Buffer;
  stop?: Stop;
  /** How long the reply may take to begin. Once begun, it may idle for ever. */
  timeoutMs?: number;
}

export interface Reply {
  status: number;
  headers: IncomingHttpHeaders;
  body: Readable;
}

const CONNECT_MS = 10_000;
// Under the five seconds that many servers allow: a call sent on a closing connection cannot be repeated.
const REUSE_WITHIN_MS = 4000;
const TCP_KEEPALIVE_MS = 30_000;

const { env } = process;
// As for curl, a proxy may be a bare host and port.
const [httpProxy, httpsProxy] = ['http_proxy', 'https_proxy'].map((name) =>
  (env[name] || env[name.toUpperCase()] || '').replace(/^(?!\w+:\/\/|$)/, 'http://'),
);
export const hasProxy = Boolean(httpProxy || httpsProxy);
const agents: Record<string, Agent> = {};
let proxyAgent: Promise<Dispatcher> | undefined;

/** Node reads NODE_EXTRA_CA_CERTS itself, but drops it once it is given a list. */
function trusted(): { ca?: string[] } {
  if (!env.SSL_CERT_FILE) return {};
  const read = (variable: string) => {
    try {
      return env[variable] ? [readFileSync(env[variable], 'utf8')] : [];
    } catch (error) {
      throw new UserError(`${variable} names a file that cannot be read (${codeOf(error)})`);
    }
  };
  const { rootCertificates } = process.getBuiltinModule('node:tls');
  return { ca: [...rootCertificates, ...read('SSL_CERT_FILE'), ...read('NODE_EXTRA_CA_CERTS')] };
}

export const TIMED_OUT = 'the request timed out';

// A request that was stopped on purpose has nobody waiting to hear why.
const timedOut = () => new Error(TIMED_OUT);

function direct(url: URL, { method, headers, body, stop, timeoutMs }: Request): Promise<Reply> {
  const secure = url.protocol === 'https:';
  // An `import` would also load all that these modules put off loading.
  const http = secure ? process.getBuiltinModule('node:https') : process.getBuiltinModule('node:http');
  agents[url.protocol] ??= new http.Agent({
    keepAlive: true,
    keepAliveMsecs: TCP_KEEPALIVE_MS,
    timeout: REUSE_WITHIN_MS,
    ...(secure && trusted()),
  });
  return new Promise((resolve, reject) => {
    if (stop?.stopped) return reject(timedOut());
    const host = url.hostname.replace(/^\[|\]$/g, '');
    const path = url.pathname + url.search;
    const sent = http.request({ host, port: url.port, path, method, headers, agent: agents[url.protocol] });
    const limit = (ms: number, error: () => Error) => {
      const timer = setTimeout(() => sent.destroy(error()), ms);
      sent.once('error', () => clearTimeout(timer));
      return () => clearTimeout(timer);
    };
    if (timeoutMs) sent.once('response', limit(timeoutMs, timedOut));
    if (!sent.reusedSocket) {
      const connected = limit(CONNECT_MS, () => new Error('connecting timed out'));
      sent.once('socket', (socket) => socket.once(secure ? 'secureConnect' : 'connect', connected));
      sent.once('response', connected);
    }
    sent.on('error', reject);
    stop?.by(() => sent.destroy(timedOut()));
    sent.on('response', (reply) => {
      stop?.by(() => reply.destroy());
      resolve({ status: reply.statusCode as number, headers: reply.headers, body: reply });
    });
    sent.end(body);
  });
}

async function proxied(url: URL, { method, headers, body, stop, timeoutMs = 0 }: Request): Promise<Reply> {
  proxyAgent ??= import('undici').then(
    // Many proxies refuse to tunnel plain HTTP.
    ({ EnvHttpProxyAgent }) =>
      new EnvHttpProxyAgent({ httpProxy, httpsProxy, connect: trusted(), proxyTunnel: false }),
  );
  const aborter = new AbortController();
  stop?.by(() => aborter.abort(timedOut()));
  const reply = await (await proxyAgent).request({
    origin: url.origin,
    path: url.pathname + url.search,
    method,
    headers,
    body,
    signal: aborter.signal,
    headersTimeout: timeoutMs,
    bodyTimeout: 0,
  });
  // Whoever reads the body hears of its errors. One that is dropped unread must not end the process.
  reply.body.on('error', () => {});
  return { status: reply.statusCode, headers: reply.headers, body: reply.body };
}

export const request = (url: URL, options: Request): Promise<Reply> =>
  (hasProxy ? proxied : direct)(url, {
    ...options,
    headers: { 'user-agent': `mcp-attrib/${version}`, ...options.headers, 'accept-encoding': 'identity' },
  });

export const isOk = ({ status }: Reply) => status >= 200 && status < 300;
