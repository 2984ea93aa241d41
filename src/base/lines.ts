import { closeSync, openSync, readSync } from 'node:fs';

const CHUNK_BYTES = 1 << 20;
const NEWLINE = 10;

export interface Lines {
  lines: string[];
  /** The offset after the last of these lines. */
  end: number;
  /** Lines longer than a chunk are no records of ours. They are counted, not held. */
  tooLong: number;
  /** What follows the file's last newline: a line that is torn, or still being written. */
  rest?: string;
}

/** The lines of one of the store's files, a chunk at a time. */
export function* readLines(file: string, from = 0): Generator<Lines> {
  const fd = openSync(file, 'r');
  const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
  try {
    let skipping = false;
    let end = from;
    for (let offset = from; ; ) {
      const data = chunk.subarray(0, readSync(fd, chunk, 0, CHUNK_BYTES, offset));
      const last = data.lastIndexOf(NEWLINE);
      if (last === -1 && data.length < CHUNK_BYTES) {
        if (data.length > 0 || skipping)
          yield { lines: [], end, tooLong: 0, rest: skipping ? '…' : data.toString() };
        return;
      }
      offset += last === -1 ? data.length : last + 1;
      if (last !== -1) {
        end = offset;
        const lines = data.toString('utf8', 0, last).split('\n');
        yield { lines: skipping ? lines.slice(1) : lines, end, tooLong: Number(skipping) };
      }
      skipping = last === -1;
    }
  } finally {
    closeSync(fd);
  }
}
