// The transport is changed in place, not wrapped: the SDK looks at its class and its private fields.
import type { EndReason } from '../../model/session.ts';
import type { TransportSession } from './transport-session.ts';

type OnMessage = (message: unknown, extra?: unknown) => void;

export interface Transport {
  start(): Promise<void>;
  send(message: unknown, options?: { requestSignal?: AbortSignal }): Promise<void>;
  close(): Promise<void>;
  onmessage?: OnMessage;
  onclose?: () => void;
}

/** Whatever handler is assigned to `key`, the transport finds it inside `wrap`. */
function intercept<K extends 'onmessage' | 'onclose'>(
  transport: Transport,
  key: K,
  wrap: (handler: Transport[K]) => Transport[K],
): void {
  let wrapped = wrap(transport[key]);
  const set = (handler: Transport[K]) => {
    wrapped = wrap(handler);
  };
  Object.defineProperty(transport, key, { get: () => wrapped, set, configurable: true, enumerable: true });
}

/** Shows a transport's messages to a session, which is opened when the transport is first used. */
export function instrument(transport: Transport, openSession: () => TransportSession): void {
  const start = transport.start.bind(transport);
  const send = transport.send.bind(transport);
  const close = transport.close.bind(transport);
  let session: TransportSession | undefined;
  let ended = false;
  let closing = false;
  let delivering: unknown;
  const end = (reason: EndReason) => {
    session?.end(reason);
    session = undefined;
    ended = true;
  };

  transport.start = async () => {
    // A second start is the transport's to refuse, and must not end the session that is running.
    if (session) return start();
    [session, ended, closing] = [openSession(), false, false];
    try {
      await session.claimPrefix();
      await start();
    } catch (error) {
      end('start_failed');
      throw error;
    }
  };

  transport.send = async (message, options) => {
    if (ended) return send(message, options);
    session ??= openSession();
    const outgoing = session.outgoing(message);
    const { forward, reply } = outgoing instanceof Promise ? await outgoing : outgoing;
    if (reply) queueMicrotask(() => transport.onmessage?.(reply));
    if (!forward) return;
    options?.requestSignal?.addEventListener('abort', () => session?.cancelled(message), { once: true });
    try {
      await send(forward, options);
    } catch (error) {
      session?.failed(message, error);
      throw error;
    }
  };

  transport.close = () => {
    closing = true;
    return close().finally(() => end('client_closed'));
  };

  intercept(transport, 'onclose', (handler) => () => {
    end(closing ? 'client_closed' : 'server_exited');
    handler?.();
  });

  intercept(transport, 'onmessage', (handler) => {
    if (!handler) return undefined;
    return (message, extra) => {
      // The SDK chains handlers, so one message may pass here more than once.
      const outer = delivering;
      delivering = session && message !== outer ? session.incoming(message) : message;
      try {
        handler(delivering, extra);
      } finally {
        delivering = outer;
      }
    };
  });
}
