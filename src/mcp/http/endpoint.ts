// Sends HTTP requests to one server with its headers and login, and never to another origin.

import { HttpError, SessionGone } from '../net/refusal.ts';
import { isOk, neverConnected, type Reply, type Request, request } from '../net/request.ts';
import type { Headers, Target } from '../net/target.ts';
import { Credentials } from '../oauth/credentials.ts';
import type { Login } from '../oauth/logins.ts';
import { Exchange } from './exchange.ts';

const MAX_REDIRECTS = 5;

/** These statuses turn a message away unread. A 404 is left out because a tool that has run may cause one. */
const isTurnedAway = (status: number) =>
  status === 307 || status === 308 || (status >= 400 && status < 500 && status !== 404);

interface OutgoingRequest extends Request {
  url: URL;
  /** What the body belongs to. It is told whether the server may have acted on it. */
  exchange?: Exchange;
}

export class Endpoint {
  readonly credentials?: Credentials;

  /** A login from `store` is used, unless the entry has an Authorization header of its own. */
  constructor(
    readonly target: Target,
    store?: string,
  ) {
    if (store && !target.headers.authorization) this.credentials = new Credentials(target, store);
  }

  async request(options: Request, url = this.target.url): Promise<Reply> {
    return this.sendWithLogin({ ...options, url }, await this.credentials?.current());
  }

  /** Sends an exchange's line, and rejects unless the status is a success. */
  async post(
    exchange: Exchange,
    headers: Headers,
    inSession: boolean,
    url = this.target.url,
  ): Promise<Reply> {
    const { body, signal } = exchange;
    const outgoing = { method: 'POST', headers, body, signal, url, exchange };
    const reply = await this.sendWithLogin(outgoing, await this.credentials?.current());
    if (isOk(reply)) return reply;
    const error = await HttpError.read(reply);
    if (!inSession || !error.suggestsSessionIsGone) throw error;
    // A 404 can also come from a tool that ran. A ping runs no tool, so it shows whether the session is the cause.
    const pingError = exchange.isOpen ? await this.ping({ method: 'POST', headers, signal }, url) : error;
    if (!pingError?.suggestsSessionIsGone) throw error;
    // If the request got another error than the ping, its tool may have run just before the session ended.
    exchange.inDoubt = exchange.isAnsweredBy(error.body) && error.error.message !== pingError.error.message;
    throw new SessionGone();
  }

  /** Resolves to the server's refusal of a ping, if it refuses. */
  private async ping(options: Request, url: URL): Promise<HttpError | undefined> {
    const { body } = Exchange.internalRequest('ping', {});
    const reply = await this.request({ ...options, body }, url).catch(() => undefined);
    if (reply && !isOk(reply)) return HttpError.read(reply);
    reply?.body.destroy();
    return undefined;
  }

  private async sendWithLogin(
    outgoing: OutgoingRequest,
    login: Login | undefined,
    mayRefresh = true,
  ): Promise<Reply> {
    const reply = await this.followRedirects(outgoing, login?.tokens.access_token);
    if (reply.status !== 401 && reply.status !== 403) return reply;
    const error = await HttpError.read(reply);
    const fresh = mayRefresh && login && reply.status === 401 && (await this.credentials?.replace(login));
    if (!fresh) throw this.credentials?.signInFor(error, login) ?? error;
    // A 401 that answers the call by its id may come from a tool that ran, and was itself refused somewhere.
    const { exchange } = outgoing;
    if (exchange?.hasToolCall && (exchange.mayHaveRun || exchange.isAnsweredBy(error.body))) throw error;
    return this.sendWithLogin(outgoing, fresh, false);
  }

  private async followRedirects(
    { url: first, exchange, ...options }: OutgoingRequest,
    token: string | undefined,
  ): Promise<Reply> {
    const headers = { ...this.target.headers, ...options.headers };
    if (token) headers.authorization = `Bearer ${token}`;
    for (let url = first, hops = 0; hops <= MAX_REDIRECTS; hops++) {
      options.signal.throwIfAborted();
      if (exchange) exchange.inDoubt = true;
      const reply = await request(url, { ...options, headers }).catch((error) => {
        if (exchange && neverConnected(error)) exchange.inDoubt = false;
        throw error;
      });
      if (exchange && isTurnedAway(reply.status)) exchange.inDoubt = false;
      const { status, headers: replied } = reply;
      if (status < 300 || status >= 400 || !replied.location) return reply;
      reply.body.destroy();
      url = new URL(replied.location, url);
      if (url.origin !== this.target.url.origin) {
        throw new Error(
          `it redirects to another origin, ${url.origin}. If you trust that, put it in the URL`,
        );
      }
      // After any other redirect, a POST may have been carried out.
      if (options.method === 'POST' && status !== 307 && status !== 308) {
        throw new Error(`it redirects with HTTP ${status}, which a call cannot follow. Use the final URL`);
      }
    }
    throw new Error('it redirects in a circle');
  }
}
