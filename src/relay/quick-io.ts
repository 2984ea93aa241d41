// Node's streams take a tenth of a small call's time, so pipes are read and written around them.
import { writeSync } from 'node:fs';
import { Socket, type SocketConstructorOpts } from 'node:net';
import type { Readable, Writable } from 'node:stream';
import { bytesOf, type Line } from './framing.ts';

const READ_BYTES = 65_536;
const SHORT_BYTES = 8192;

/** Node gives a pipe's handle no public name. Without a descriptor in it, as on Windows, the stream is used. */
interface OnPipe {
  _handle?: { fd?: number } | null;
}

const descriptorOf = (stream: Readable | Writable) => (stream as OnPipe)._handle?.fd ?? -1;

export interface Input extends Readable {
  /** Is offered each chunk that is one short line of ASCII. What it does not take comes as `data`. */
  takeLine?(line: string): boolean;
}

/** Any byte that is not ASCII makes the decoded text shorter, or leaves a replacement character in it. */
const isAsciiLine = (text: string, bytes: number) =>
  text.length === bytes && text.indexOf('\n') === bytes - 1 && !text.includes('\ufffd');

/** Takes over a stream that nothing has read yet, and returns one that skips the stream's buffering. */
export function quickReader(stream: Readable): Input {
  if (stream.constructor !== Socket || descriptorOf(stream) < 0) return stream;
  const handle = (stream as OnPipe)._handle;
  (stream as OnPipe)._handle = null;
  const buffer = Buffer.allocUnsafe(READ_BYTES);
  const callback = (length: number) => {
    const text = length <= SHORT_BYTES && buffer.toString(undefined, 0, length);
    if (text && isAsciiLine(text, length) && input.takeLine?.(text)) return;
    // Whoever gets a chunk may keep it, and the next read goes into the same buffer.
    const chunk = Buffer.allocUnsafe(length);
    buffer.copy(chunk, 0, 0, length);
    input.emit('data', chunk);
  };
  const onread = { buffer, callback };
  const input: Input = new Socket({ handle, writable: false, onread } as SocketConstructorOpts);
  return input;
}

/** Writes to the descriptor while the stream has nothing queued. The stream takes the rest, and any error. */
export function quickWriter(stream: Writable): (data: Line) => void {
  const fd = descriptorOf(stream);
  return (data) => {
    if (!stream.writable) return;
    let written = 0;
    try {
      if (fd >= 0 && stream.writableLength === 0) written = writeSync(fd, data as Buffer);
    } catch {
      // The pipe is full or closed.
    }
    if (written < data.length) stream.write(bytesOf(data).subarray(written));
  };
}
