import { hash, timingSafeEqual } from 'node:crypto';
import type { HttpBindings } from '@hono/node-server';
import type { MiddlewareHandler } from 'hono';

const HEADERS = {
  'Content-Security-Policy':
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; " +
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
  // With `no-referrer`, a browser would withhold the Origin of the page's own forms.
  'Referrer-Policy': 'same-origin',
  'Cross-Origin-Resource-Policy': 'same-origin',
  'X-Content-Type-Options': 'nosniff',
  'Cache-Control': 'no-store',
};

const digest = (text: string) => hash('sha256', text, 'buffer');

/**
 * Keeps out other sites (by Origin), names that were pointed at this machine (by Host) and its other users
 * (by the token). The token is no cookie, because a browser would send that to every port of 127.0.0.1.
 */
export const guard =
  (token: string): MiddlewareHandler<{ Bindings: HttpBindings }> =>
  async (c, next) => {
    for (const [name, value] of Object.entries(HEADERS)) c.header(name, value);
    const { localPort } = c.env.incoming.socket;
    const host = c.req.header('host');
    const origin = c.req.header('origin');
    const ownHosts = ['127.0.0.1', 'localhost'].map((name) => new URL(`http://${name}:${localPort}`).host);
    if (!ownHosts.includes(host ?? '')) return c.text(`Open the dashboard at 127.0.0.1:${localPort}.\n`, 403);
    if (origin !== undefined && origin !== `http://${host}`)
      return c.text('Other sites may not use the dashboard.\n', 403);
    if (!timingSafeEqual(digest(c.req.query('token') ?? ''), digest(token)))
      return c.text(
        'Open the address that `mcp-attrib dashboard` printed. Its token is new on every run.\n',
        403,
      );
    return next();
  };
