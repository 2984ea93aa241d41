import { Credentials } from '../../oauth/credentials.ts';
import type { Login } from '../../oauth/logins.ts';
import { Refusal } from './refusal.ts';
import { type Reply, type Request, request } from './request.ts';
import type { Target } from './target.ts';

const MAX_REDIRECTS = 5;

/** Sends requests to one server with its headers and login, and never to another origin. */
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
    return this.requestAs(await this.credentials?.current(), options, url, true);
  }

  private async requestAs(
    login: Login | undefined,
    options: Request,
    url: URL,
    first: boolean,
  ): Promise<Reply> {
    const reply = await this.follow(url, options, login?.tokens.access_token);
    if (reply.status !== 401 && reply.status !== 403) return reply;
    const refusal = await Refusal.of(reply);
    const fresh = first && login && reply.status === 401 && (await this.credentials?.replace(login));
    // A request that was not let in has not been carried out, so it may go again.
    if (fresh) return this.requestAs(fresh, options, url, false);
    throw this.credentials?.signInFor(refusal, login) ?? refusal;
  }

  private async follow(first: URL, options: Request, token: string | undefined): Promise<Reply> {
    const headers = { ...this.target.headers, ...options.headers };
    if (token) headers.authorization = `Bearer ${token}`;
    for (let url = first, hops = 0; hops <= MAX_REDIRECTS; hops++) {
      const reply = await request(url, { ...options, headers });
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
