// Joins a client's streams to a server's, for both kinds of wrapper, and ends the wrapper afterwards.
import type { Readable, Writable } from 'node:stream';
import { Framer } from '../../mcp/framing.ts';
import type { Delivery } from './checkpoint.ts';
import type { Interceptor } from './interceptor.ts';

/** The signals with which a client ends a wrapper. */
export const SIGNALS = ['SIGTERM', 'SIGINT', 'SIGHUP'] as const;

const PATIENCE_MS = 50;

/**
 * Ends the process, by itself if it will. After a big message `process.exit` can wait for ever for V8's
 * compiler thread, which waits for a garbage collection (nodejs/node#54918).
 */
export function exit(code: number, fromClient: Readable): void {
  process.exitCode = code;
  fromClient.destroy();
  setTimeout(() => process.exit(), PATIENCE_MS).unref();
}

export interface Streams {
  input: Readable;
  output: Writable;
}

const NEWLINE = 10;

/** Writes to `output`, and holds `input` back for as long as the reader lags. */
function forwarder(input: Readable, output: Writable): (data: Buffer) => void {
  output.on('drain', () => input.resume());
  // With the reader gone there is nothing to wait for, and the writer must not be left blocked.
  output.on('error', () => input.resume());
  return (data) => {
    if (output.writable) output.write(data);
    if (output.writableNeedDrain) input.pause();
  };
}

/** Carries the server's bytes to the client. Returns how to slip a reply of our own in between its lines. */
function serverToClient(
  server: Streams,
  client: Streams,
  interceptor: Interceptor,
  prefixing: boolean,
): (reply: Buffer) => void {
  const write = forwarder(server.input, client.output);
  const replies: Buffer[] = [];
  let midLine = false;
  const forward = (bytes: Buffer) => {
    const end = replies.length > 0 ? bytes.lastIndexOf(NEWLINE) + 1 : 0;
    if (end > 0) write(Buffer.concat([bytes.subarray(0, end), ...replies.splice(0)]));
    if (end < bytes.length) write(end > 0 ? bytes.subarray(end) : bytes);
    midLine = bytes[bytes.length - 1] !== NEWLINE;
  };
  const framer = new Framer({
    // A tool list is stored before the client can act on it. A result goes first, and is read afterwards.
    order: () => (!interceptor.awaitsList ? 'forward first' : prefixing ? 'hold' : 'read first'),
    forward,
    read(line) {
      // Reading a big result takes a while, and its last bytes must not sit in our buffer for that long.
      if (client.output.writableLength === 0 || interceptor.awaitsList) interceptor.readFromServer(line);
      else client.output.write('', () => interceptor.readFromServer(line));
    },
    decide: (line) => forward(interceptor.toClient(line)),
  });
  server.input.on('data', (chunk) => framer.push(chunk)).on('close', () => framer.endLine());
  return (reply) => (midLine ? replies.push(reply) : write(reply));
}

function clientToServer(
  client: Streams,
  server: Streams,
  interceptor: Interceptor,
  reply: (line: Buffer) => void,
): Promise<void> {
  const write = forwarder(client.input, server.output);
  const deliver = (delivery: Delivery) => {
    if (delivery.reply) reply(delivery.reply);
    if (delivery.forward) write(delivery.forward);
  };
  // While a call waits for the guard, what follows it waits too, so that the order stays.
  let waiting: Promise<void> | undefined;
  const follow = (delivery: Delivery | Promise<Delivery>) => {
    if (!(delivery instanceof Promise)) return deliver(delivery);
    client.input.pause();
    const turn: Promise<void> = delivery.then(deliver).then(() => {
      if (waiting !== turn) return;
      waiting = undefined;
      if (!server.output.writableNeedDrain) client.input.resume();
    });
    waiting = turn;
  };
  const inTurn = (step: () => Delivery | Promise<Delivery>) => follow(waiting ? waiting.then(step) : step());
  const framer = new Framer({
    // A call is in the journal before the server can act on it.
    order: () => (interceptor.checkpoint.changesRequests ? 'hold' : 'read first'),
    forward: (bytes) => inTurn(() => ({ forward: bytes })),
    read: (line) => interceptor.readFromClient(line),
    decide: (line) => inTurn(() => interceptor.toServer(line)),
  });
  return new Promise((resolve) => {
    const finish = () => {
      framer.endLine();
      resolve(waiting);
    };
    client.input
      .on('data', (chunk) => framer.push(chunk))
      .on('end', finish)
      .on('error', finish);
  });
}

/**
 * Left alone, V8 grows the space for new objects by 30 to 100 MB over 100,000 calls, in every wrapper, and its
 * optimizing compiler takes another 8 MB without making a call quicker. V8 complains on stderr of a flag that it
 * does not know, so this is done only on the versions of Node that are known to have both.
 */
function limitHeapGrowth(): void {
  if (Number.parseInt(process.versions.node, 10) > 24) return;
  process.getBuiltinModule('node:v8').setFlagsFromString('--semi-space-growth-factor=1 --no-opt');
}

/** Connects a client and a server through an interceptor. Resolves when all that the client sent has gone on. */
export function connect(
  client: Streams,
  server: Streams,
  interceptor: Interceptor,
  prefixing: boolean,
): Promise<void> {
  limitHeapGrowth();
  const reply = serverToClient(server, client, interceptor, prefixing);
  interceptor.checkpoint.sendToClient = reply;
  return clientToServer(client, server, interceptor, reply);
}
