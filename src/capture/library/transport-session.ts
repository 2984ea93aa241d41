import { errorMessage } from '../../base/errors.ts';
import { parseExact, stringifyExact } from '../../base/exact-json.ts';
import { asObject } from '../../base/json.ts';
import type { EndReason } from '../../model/session.ts';
import type { CaptureOptions } from '../../model/wrap-options.ts';
import type { Delivery } from '../wire/checkpoint.ts';
import { Interceptor } from '../wire/interceptor.ts';

const INTERNAL_ERROR = -32603;

const open = new Set<TransportSession>();

function endAll(): void {
  for (const session of open) session.end('client_closed');
}

/** A message that has no JSON form cannot be logged, and is the transport's to refuse. */
function lineOf(message: unknown): Buffer {
  try {
    return Buffer.from(`${stringifyExact(message)}\n`);
  } catch {
    return Buffer.from('\n');
  }
}

interface Outgoing {
  forward?: unknown;
  reply?: unknown;
}

/** An interceptor for messages that are objects. One that needs no change comes back as the very same object. */
export class TransportSession {
  private readonly interceptor: Interceptor;

  constructor(options: CaptureOptions, secrets: string[]) {
    this.interceptor = new Interceptor(options, 'library', secrets);
    if (open.size === 0) process.on('exit', endAll);
    open.add(this);
  }

  claimPrefix(): Promise<void> {
    return this.interceptor.claimPrefix();
  }

  outgoing(message: unknown): Outgoing | Promise<Outgoing> {
    const line = lineOf(message);
    const read = ({ forward, reply }: Delivery) => ({
      forward: forward === line ? message : forward && parseExact(forward.toString()),
      reply: reply && parseExact(reply.toString()),
    });
    const delivery = this.interceptor.toServer(line);
    return delivery instanceof Promise ? delivery.then(read) : read(delivery);
  }

  incoming(message: unknown): unknown {
    const line = lineOf(message);
    const changed = this.interceptor.toClient(line);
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
    this.interceptor.readFromClient(lineOf({ method: 'notifications/cancelled', params }));
  }

  end(end_reason: EndReason): void {
    this.interceptor.end({ end_reason });
    open.delete(this);
    if (open.size === 0) process.off('exit', endAll);
  }
}
