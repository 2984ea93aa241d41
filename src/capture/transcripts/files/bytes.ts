// Reads a range of a file's bytes, and unpacks Zstandard as a stream.
import { readSync } from 'node:fs';
import { Decompress } from 'fzstd';

// Zstandard can expand 30,000 times, and all that one push yields is held at once.
const COMPRESSED_STEP = 512;

export function bytesAt(fd: number, start: number, end: number): Buffer {
  const bytes = Buffer.allocUnsafe(end - start);
  return bytes.subarray(0, readSync(fd, bytes, 0, bytes.length, start));
}

/** How much of its output a Zstandard frame refers back to, all of which has to be held. */
export function windowBytes(header: Buffer): number {
  const [descriptor = 0, window = 0] = header.subarray(4);
  const isOneSegment = descriptor & 0x20;
  if (!isOneSegment) return 2 ** (10 + (window >> 3));
  return descriptor & 0x80 ? header.readUInt32LE(5) : 0;
}

export function* decompressed(chunks: Iterable<Buffer>): Generator<Buffer> {
  const ready: Buffer[] = [];
  const stream = new Decompress((data) => ready.push(Buffer.from(data)));
  for (const chunk of chunks) {
    for (let at = 0; at < chunk.length; at += COMPRESSED_STEP) {
      stream.push(Uint8Array.from(chunk.subarray(at, at + COMPRESSED_STEP)));
      yield* ready.splice(0);
    }
  }
  stream.push(new Uint8Array(), true);
  yield* ready;
}
