// One HTTP request. It goes through node:http, since undici adds half again to a wrapper's memory, unless
// the environment names a proxy.

import { readFileSync } from 'node:fs';
import type { Agent, IncomingHttpHeaders } from 'node:http';
import type { Readable } from 'node:stream';
import type * as Undici from 'undici';
import { errorCode, UserError } from '../../base/errors.ts';
import { loadVendored, version } from '../../base/package.ts';
import type { Headers } from './target.ts';

export interface Request {
  method: string;
  headers?: Headers;
  body?: Buffer;
  /** Ends the request, or the reading of its reply. Apart from connecting, nothing else limits their time. */
  signal: AbortSignal;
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
let proxyAgent: Undici.Dispatcher | undefined;

/** Node reads NODE_EXTRA_CA_CERTS itself, but drops it once it is given a list. */
function trusted(): { ca?: string[] } {
  if (!env.SSL_CERT_FILE) return {};
  const read = (variable: string) => {
    try {
      return env[variable] ? [readFileSync(env[variable], 'utf8')] : [];
    } catch (error) {
      throw new UserError(`${variable} names a file that cannot be read (${errorCode(error)})`);
    }
  };
  const { rootCertificates } = process.getBuiltinModule('node:tls');
  return { ca: [...rootCertificates, ...read('SSL_CERT_FILE'), ...read('NODE_EXTRA_CA_CERTS')] };
}

export const TIMED_OUT = 'the request timed out';
export const DROPPED = 'the connection closed before the answer came';

const NOT_CONNECTED = /^(?:ECONNREFUSED|ENOTFOUND|EAI_AGAIN|(?:UND_ERR_)?CONNECT_TIMEOUT)$|CERT|^UNABLE_TO_/;

/** Whether a request failed before any of it can have reached the server. */
export const neverConnected = (error: unknown) =>
  NOT_CONNECTED.test(errorCode(error) ?? '') || (error as NodeJS.ErrnoException).syscall === 'connect';

function direct(url: URL, { method, headers, body, signal }: Request): Promise<Reply> {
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
    const host = url.hostname.replace(/^\[|\]$/g, '');
    const path = url.pathname + url.search;
    const agent = agents[url.protocol];
    const sent = http.request({ host, port: url.port, path, method, headers, agent, signal });
    if (!sent.reusedSocket) {
      const giveUp = () => sent.destroy(Object.assign(new Error(TIMED_OUT), { code: 'CONNECT_TIMEOUT' }));
      const timer = setTimeout(giveUp, CONNECT_MS);
      const stopTimer = () => clearTimeout(timer);
      sent.once('socket', (socket) => socket.once(secure ? 'secureConnect' : 'connect', stopTimer));
      sent.once('response', stopTimer).once('error', stopTimer);
    }
    sent.on('error', reject);
    sent.on('response', (reply) => {
      resolve({ status: reply.statusCode as number, headers: reply.headers, body: reply });
    });
    sent.end(body);
  });
}

async function proxied(url: URL, { method, headers, body, signal }: Request): Promise<Reply> {
  const { EnvHttpProxyAgent } = loadVendored<typeof Undici>('undici');
  // Many proxies refuse to tunnel plain HTTP.
  proxyAgent ??= new EnvHttpProxyAgent({ httpProxy, httpsProxy, connect: trusted(), proxyTunnel: false });
  const reply = await proxyAgent.request({
    origin: url.origin,
    path: url.pathname + url.search,
    method,
    headers,
    body,
    signal,
    headersTimeout: 0,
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
