import type { FetchLike } from '@modelcontextprotocol/client';
import { readBody } from '../net/bodies.ts';
import { request } from '../net/request.ts';
import type { Target } from '../net/target.ts';

const TIMEOUT_MS = 30_000;
const MAX_BYTES = 1 << 20;

/** The `fetch` that the SDK uses, with the relay's proxy and CA. The entry's headers go to its own origin alone. */
export const fetchFor =
  (target: Target): FetchLike =>
  async (address, init = {}) => {
    const url = new URL(address);
    const { authorization, ...own } =
      url.origin === target.url.origin ? target.headers : ({} as Target['headers']);
    const { status, headers, body } = await request(url, {
      method: init.method ?? 'GET',
      headers: { ...own, ...Object.fromEntries(new Headers(init.headers)) },
      body: init.body ? Buffer.from(init.body.toString()) : undefined,
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    const text = (await readBody(body, MAX_BYTES)).toString();
    const pairs = Object.entries(headers).map(([name, value]): [string, string] => [name, String(value)]);
    return new Response(text || null, { status, headers: pairs });
  };
