// Node's streams take a tenth of a small call's time, so pipes are read and written around them.
import { writeSync } from 'node:fs';
import { Socket, type SocketConstructorOpts } from 'node:net';
import type { Readable, Writable } from 'node:stream';

const READ_BYTES = 65_536;

/** Node gives a pipe's handle no public name. Without a descriptor in it, as on Windows, the stream is used. */
interface OnPipe {
  _handle?: { fd?: number } | null;
}

const descriptorOf = (stream: Readable | Writable) => (stream as OnPipe)._handle?.fd ?? -1;

/** Takes over a stream that nothing has read yet, and returns one whose `data` skips the stream's buffering. */
export function quickReader(stream: Readable): Readable {
  if (stream.constructor !== Socket || descriptorOf(stream) < 0) return stream;
  const handle = (stream as OnPipe)._handle;
  (stream as OnPipe)._handle = null;
  const buffer = Buffer.allocUnsafe(READ_BYTES);
  const callback = (length: number) => {
    // Whoever gets a chunk may keep it, and the next read goes into the same buffer.
    const chunk = Buffer.allocUnsafe(length);
    buffer.copy(chunk, 0, 0, length);
    socket.emit('data', chunk);
  };
  const onread = { buffer, callback };
  const socket = new Socket({ handle, writable: false, onread } as SocketConstructorOpts);
  return socket;
}

/** Writes to the descriptor while the stream has nothing queued. The stream takes the rest, and any error. */
export function quickWriter(stream: Writable): (bytes: Buffer) => void {
  const fd = descriptorOf(stream);
  return (bytes) => {
    if (!stream.writable) return;
    let written = 0;
    try {
      if (fd >= 0 && stream.writableLength === 0) written = writeSync(fd, bytes);
    } catch {
      // The pipe is full or closed.
    }
    if (written < bytes.length) stream.write(written > 0 ? bytes.subarray(written) : bytes);
  };
}
