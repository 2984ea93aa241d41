import type { Readable, Writable } from 'node:stream';
import { Framer } from '../../mcp/framing.ts';
import type { Routed } from './routed.ts';
import type { Watcher } from './watcher.ts';

export interface Ends {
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
  server: Ends,
  client: Ends,
  watcher: Watcher,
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
    order: () => (!watcher.awaitsList ? 'forward first' : prefixing ? 'hold' : 'read first'),
    forward,
    read(line) {
      // Reading a big result takes a while, and its last bytes must not sit in our buffer for that long.
      if (client.output.writableLength === 0 || watcher.awaitsList) watcher.readFromServer(line);
      else client.output.write('', () => watcher.readFromServer(line));
    },
    decide: (line) => forward(watcher.toClient(line)),
  });
  server.input.on('data', (chunk) => framer.push(chunk)).on('close', () => framer.endLine());
  return (reply) => (midLine ? replies.push(reply) : write(reply));
}

function clientToServer(
  client: Ends,
  server: Ends,
  watcher: Watcher,
  reply: (line: Buffer) => void,
): Promise<void> {
  const write = forwarder(client.input, server.output);
  const deliver = (routed: Routed) => {
    if (routed.reply) reply(routed.reply);
    if (routed.forward) write(routed.forward);
  };
  // While a call waits for the guard, what follows it waits too, so that the order stays.
  let waiting: Promise<void> | undefined;
  const follow = (routed: Routed | Promise<Routed>) => {
    if (!(routed instanceof Promise)) return deliver(routed);
    client.input.pause();
    const turn: Promise<void> = routed.then(deliver).then(() => {
      if (waiting !== turn) return;
      waiting = undefined;
      if (!server.output.writableNeedDrain) client.input.resume();
    });
    waiting = turn;
  };
  const inTurn = (step: () => Routed | Promise<Routed>) => follow(waiting ? waiting.then(step) : step());
  const framer = new Framer({
    // A call is in the journal before the server can act on it.
    order: () => (watcher.changesRequests ? 'hold' : 'read first'),
    forward: (bytes) => inTurn(() => ({ forward: bytes })),
    read: (line) => watcher.readFromClient(line),
    decide: (line) => inTurn(() => watcher.toServer(line)),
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

/** Connects a client and a server through a watcher. Resolves when all that the client sent has gone on. */
export function connect(client: Ends, server: Ends, watcher: Watcher, prefixing: boolean): Promise<void> {
  return clientToServer(client, server, watcher, serverToClient(server, client, watcher, prefixing));
}
