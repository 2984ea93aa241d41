import { errorMessage } from '../../base/errors.ts';
import { parseExact, stringifyExact } from '../../base/exact-json.ts';
import { asObject } from '../../base/json.ts';
import type { EndReason } from '../../model/session.ts';
import type { WatchOptions } from '../../model/wrap-options.ts';
import type { Routed } from '../wire/routed.ts';
import { Watcher } from '../wire/watcher.ts';

const INTERNAL_ERROR = -32603;

const open = new Set<Tap>();

function endAll(): void {
  for (const tap of open) tap.end('client_closed');
}

/** A message that has no JSON form cannot be logged, and is the transport's to refuse. */
function lineOf(message: unknown): Buffer {
  try {
    return Buffer.from(`${stringifyExact(message)}\n`);
  } catch {
    return Buffer.from('\n');
  }
}

export interface Outgoing {
  forward?: unknown;
  reply?: unknown;
}

/** A watcher for messages that are objects. One that needs no change comes back as the very same object. */
export class Tap {
  private readonly watcher: Watcher;

  constructor(options: WatchOptions, secrets: string[]) {
    this.watcher = new Watcher(options, 'library', secrets);
    if (open.size === 0) process.on('exit', endAll);
    open.add(this);
  }

  claimPrefix(): Promise<void> {
    return this.watcher.claimPrefix();
  }

  outgoing(message: unknown): Outgoing | Promise<Outgoing> {
    const line = lineOf(message);
    const read = ({ forward, reply }: Routed) => ({
      forward: forward === line ? message : forward && parseExact(forward.toString()),
      reply: reply && parseExact(reply.toString()),
    });
    const routed = this.watcher.toServer(line);
    return routed instanceof Promise ? routed.then(read) : read(routed);
  }

  incoming(message: unknown): unknown {
    const line = lineOf(message);
    const changed = this.watcher.toClient(line);
    return changed === line ? message : JSON.parse(changed.toString());
  }

  /** Over HTTP a request can fail without any response. */
  failed(request: unknown, error: unknown): void {
    const { id, method } = asObject(request);
    if (method) this.incoming({ id, error: { code: INTERNAL_ERROR, message: errorMessage(error) } });
  }

  /** Over stateless HTTP a request is cancelled without any message. */
  cancelled(request: unknown): void {
    const params = { requestId: asObject(request).id };
    this.watcher.readFromClient(lineOf({ method: 'notifications/cancelled', params }));
  }

  end(end_reason: EndReason): void {
    this.watcher.end({ end_reason });
    open.delete(this);
    if (open.size === 0) process.off('exit', endAll);
  }
}
