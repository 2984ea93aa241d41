// How long the wrapper waits for a remote server before it answers a request with an error itself.

import { HOUR_MS } from '../../base/times.ts';

export interface Timeouts {
  /** For a handshake or a notification, which a server can answer at once. */
  handshakeMs: number;
  /** For any other request. A server that replies in JSON says nothing until its work is done. */
  requestMs: number;
  /** The longest that a server can keep a request open by reporting progress. */
  totalMs: number;
}

/** Node runs a longer timer at once. */
export const LONGEST_TIMER_MS = 2 ** 31 - 1;
/** A server that has shown that it is working on a request gets this many times the usual wait. */
const WORKING_FACTOR = 4;

export function timeoutsFromEnv(): Timeouts {
  const chosenMs = 1000 * Math.max(Number(process.env.MCP_ATTRIB_HTTP_TIMEOUT) || 0, 0);
  return {
    handshakeMs: chosenMs || 60_000,
    requestMs: chosenMs || HOUR_MS,
    totalMs: Math.max(24 * HOUR_MS, WORKING_FACTOR * chosenMs),
  };
}

/** A timer that can be put off, but never past `totalMs` from its start. */
export class Deadline {
  private readonly latest: number;
  private timer?: NodeJS.Timeout;

  constructor(
    private readonly waitMs: number,
    totalMs: number,
    private readonly onExpiry: () => void,
  ) {
    this.latest = performance.now() + totalMs;
    this.expireIn(waitMs);
  }

  /** Starts the wait again, because the server has shown that it is working. */
  extend(): void {
    if (this.timer) this.expireIn(WORKING_FACTOR * this.waitMs);
  }

  clear(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
  }

  private expireIn(ms: number): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(this.onExpiry, Math.min(ms, this.latest - performance.now(), LONGEST_TIMER_MS));
  }
}
