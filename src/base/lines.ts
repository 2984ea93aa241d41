// Cuts a file into lines, with the offset of each, in memory that does not grow with the file.
import { closeSync, openSync, readSync } from 'node:fs';

const CHUNK_BYTES = 1 << 18;
/** Many readers want only the first lines. */
const FIRST_CHUNK_BYTES = 1 << 14;
const NEWLINE = 10;
/** A longer line of the store is no record of ours. */
const MAX_LOG_LINE_BYTES = 1 << 20;

// Dropped buffers are freed only by full collections, which a run over many files would trigger again and again.
const spareChunks: Buffer[] = [];

/** A file's bytes from an offset on. Each chunk is overwritten by the next, and the last by a later reading. */
export function* readChunks(fd: number, from = 0): Generator<Buffer> {
  const chunk = spareChunks.pop() ?? Buffer.allocUnsafe(CHUNK_BYTES);
  try {
    for (let at = from, read = 1; read > 0; at += read) {
      read = readSync(fd, chunk, 0, at === from ? FIRST_CHUNK_BYTES : CHUNK_BYTES, at);
      if (read > 0) yield chunk.subarray(0, read);
    }
  } finally {
    spareChunks.push(chunk);
  }
}

export interface Line {
  /** Undefined for a line past the limit. */
  text: string | undefined;
  at: number;
  /** Where the next line starts. A last line without its newline may still grow, so there it is `at`. */
  next: number;
}

export type Decode = (bytes: Buffer, start: number, end: number) => string;

const asUtf8: Decode = (bytes, start, end) => bytes.toString('utf8', start, end);

/** `maxBytes` must be at least the size of a chunk. `from` is the offset of the first chunk. */
export function* splitLines(
  chunks: Iterable<Buffer>,
  maxBytes: number,
  from = 0,
  decode = asUtf8,
): Generator<Line> {
  // One buffer serves every line that spans chunks, since dropped buffers are freed only late.
  let held = Buffer.alloc(0);
  let length = 0;
  let at = from;
  const hold = (bytes: Buffer) => {
    const end = length + bytes.length;
    if (end > held.length && end <= maxBytes) {
      const larger = Buffer.allocUnsafe(Math.min(4 * end, maxBytes));
      held.copy(larger, 0, 0, length);
      held = larger;
    }
    if (end <= maxBytes) bytes.copy(held, length);
    length = end;
  };
  const heldText = () => (length > maxBytes ? undefined : decode(held, 0, length));
  for (const chunk of chunks) {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end !== -1; end = chunk.indexOf(NEWLINE, start)) {
      const next = at + length + end - start + 1;
      if (length > 0) hold(chunk.subarray(0, end));
      yield { text: length > 0 ? heldText() : decode(chunk, start, end), at, next };
      at = next;
      length = 0;
      start = end + 1;
    }
    hold(chunk.subarray(start));
  }
  if (length > 0) yield { text: heldText(), at, next: at };
}

/** The lines of one of the store's files, from the offset `from` on. */
export function* readFileLines(file: string, from = 0, maxBytes = MAX_LOG_LINE_BYTES): Generator<Line> {
  const fd = openSync(file, 'r');
  try {
    yield* splitLines(readChunks(fd, from), maxBytes, from);
  } finally {
    closeSync(fd);
  }
}
