import { readSync } from 'node:fs';
import { Decompress } from 'fzstd';
import { MAX_RECORD_BYTES } from '../format.ts';

const CHUNK_BYTES = 1 << 18;
// Zstandard can expand 30,000 times, and all that one push yields is held at once.
const COMPRESSED_STEP = 512;
const NEWLINE = 10;

/** A file's bytes from an offset on. Each chunk is overwritten by the next. */
export function* readChunks(fd: number, from = 0): Generator<Buffer> {
  const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
  for (let at = from, read = 1; read > 0; at += read) {
    read = readSync(fd, chunk, 0, CHUNK_BYTES, at);
    if (read > 0) yield chunk.subarray(0, read);
  }
}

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

export interface Line {
  /** Undefined for a line past the limit. */
  text: string | undefined;
  at: number;
  /** Where the next line starts. A last line without its newline may still grow, so there it is `at`. */
  next: number;
}

export function* splitLines(chunks: Iterable<Buffer>, from = 0): Generator<Line> {
  // One buffer serves every line that spans chunks, since dropped buffers are freed only late.
  let held = Buffer.alloc(0);
  let length = 0;
  let at = from;
  const hold = (bytes: Buffer) => {
    const end = length + bytes.length;
    if (end > held.length && end <= MAX_RECORD_BYTES) {
      const larger = Buffer.allocUnsafe(Math.min(4 * end, MAX_RECORD_BYTES));
      held.copy(larger, 0, 0, length);
      held = larger;
    }
    if (end <= MAX_RECORD_BYTES) bytes.copy(held, length);
    length = end;
  };
  const heldText = () => (length > MAX_RECORD_BYTES ? undefined : held.toString('utf8', 0, length));
  for (const chunk of chunks) {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end !== -1; end = chunk.indexOf(NEWLINE, start)) {
      const next = at + length + end - start + 1;
      if (length > 0) hold(chunk.subarray(0, end));
      yield { text: length > 0 ? heldText() : chunk.toString('utf8', start, end), at, next };
      at = next;
      length = 0;
      start = end + 1;
    }
    hold(chunk.subarray(start));
  }
  if (length > 0) yield { text: heldText(), at, next: at };
}
