import { readSync } from 'node:fs';
import { Decompress } from 'fzstd';

/** No line, and no message of a document, is read past this size. */
export const MAX_RECORD_BYTES = 32 << 20;

const CHUNK_BYTES = 1 << 18;
// Zstandard can expand 30,000 times, and all that one push yields is held at once.
const COMPRESSED_STEP = 512;
const NEWLINE = 10;

/** A file's bytes from an offset on. Each chunk is overwritten by the next. */
export function* chunksOf(fd: number, from = 0): Generator<Buffer> {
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

export function* linesOf(chunks: Iterable<Buffer>, from = 0): Generator<Line> {
  let held: Buffer[] = [];
  let at = from;
  let chunkAt = from;
  const finish = (tail: Buffer, end: number) => {
    const parts = held;
    held = [];
    return end - at > MAX_RECORD_BYTES ? undefined : Buffer.concat([...parts, tail]).toString();
  };
  for (const chunk of chunks) {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end !== -1; end = chunk.indexOf(NEWLINE, start)) {
      const text =
        at >= chunkAt ? chunk.toString('utf8', start, end) : finish(chunk.subarray(0, end), chunkAt + end);
      start = end + 1;
      yield { text, at, next: chunkAt + start };
      at = chunkAt + start;
    }
    chunkAt += chunk.length;
    if (chunkAt - at > MAX_RECORD_BYTES) held = [];
    else if (start < chunk.length) held.push(Buffer.from(chunk.subarray(start)));
  }
  if (chunkAt > at) yield { text: finish(Buffer.alloc(0), chunkAt), at, next: at };
}
