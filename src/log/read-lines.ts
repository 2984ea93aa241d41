import { closeSync, openSync, readSync } from 'node:fs';

const CHUNK_BYTES = 1 << 20;
const NEWLINE = 10;

export interface Lines {
  lines: string[];
  /** The offset after the last of these lines. */
  end: number;
  /** Lines longer than a chunk are no records of ours. They are counted, not held. */
  tooLong: number;
}

/** The complete lines of one of the store's files, a chunk at a time. An unfinished last line is left. */
export function* readLines(file: string, from = 0): Generator<Lines> {
  const fd = openSync(file, 'r');
  const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
  try {
    let skipping = false;
    for (let offset = from; ; ) {
      const data = chunk.subarray(0, readSync(fd, chunk, 0, CHUNK_BYTES, offset));
      const last = data.lastIndexOf(NEWLINE);
      if (last === -1 && data.length < CHUNK_BYTES) return;
      offset += last === -1 ? data.length : last + 1;
      if (last !== -1) {
        const lines = data.toString('utf8', 0, last).split('\n');
        yield { lines: skipping ? lines.slice(1) : lines, end: offset, tooLong: Number(skipping) };
      }
      skipping = last === -1;
    }
  } finally {
    closeSync(fd);
  }
}
