// Cuts a stream of bytes into lines, each of which holds a message.
import { Writable } from 'node:stream';

const NEWLINE = 10;
const RETURN = 13;

/** A longer line is still forwarded, but only its two ends are read. */
const MAX_LINE_BYTES = 128 << 20;
const END_BYTES = 4096;

/** What is read of a line that was too long to hold. */
export interface Overlong {
  head: Buffer;
  tail: Buffer;
  bytes: number;
}

/** One direction of a connection. Lines come with their newline, which the last may lack. */
export interface Direction {
  /** Asked for each chunk. `hold` keeps a line back until it is whole, so that it can be changed. */
  order(): 'forward first' | 'read first' | 'hold';
  forward(bytes: Buffer): void;
  /** A line that is forwarded as it is. */
  read(line: Buffer | Overlong): void;
  /** A line that was held: it goes on only if this forwards it. */
  decide(line: Buffer): void;
}

/** Passes a byte stream on and cuts a copy into lines, joining each line's pieces once. */
export class Framer {
  private pieces: Buffer[] = [];
  private length = 0;
  private held = false;
  private head?: Buffer;

  constructor(
    private readonly direction: Direction,
    private readonly maxLineBytes = MAX_LINE_BYTES,
  ) {}

  push(chunk: Buffer): void {
    const order = this.held ? 'hold' : this.direction.order();
    if (order === 'forward first') this.direction.forward(chunk);
    for (let start = 0; start < chunk.length; ) {
      const end = chunk.indexOf(NEWLINE, start) + 1 || chunk.length;
      const piece = end - start === chunk.length ? chunk : chunk.subarray(start, end);
      // A line can be held only from its start, since a part that was forwarded cannot be changed.
      if (this.length === 0) this.held = order === 'hold';
      this.add(piece);
      const passing = order === 'hold' && !this.held;
      if (chunk[end - 1] === NEWLINE) this.endLine();
      if (passing) this.direction.forward(piece);
      start = end;
    }
    if (order === 'read first') this.direction.forward(chunk);
  }

  /** At the end of the stream, for a last line that has no newline. */
  endLine(): void {
    const { pieces, length, held, head } = this;
    if (length === 0) return;
    this.pieces = [];
    this.length = 0;
    this.held = false;
    this.head = undefined;
    const line = pieces.length === 1 ? (pieces[0] as Buffer) : Buffer.concat(pieces);
    if (held) this.direction.decide(line);
    else this.direction.read(head ? { head, tail: line, bytes: length } : line);
  }

  private add(piece: Buffer): void {
    if (this.held && this.length + piece.length > this.maxLineBytes) {
      for (const earlier of this.pieces) this.direction.forward(earlier);
      this.held = false;
    }
    this.pieces.push(piece);
    this.length += piece.length;
    if (this.length <= this.maxLineBytes) return;
    this.head ??= Buffer.concat(this.pieces, END_BYTES);
    this.pieces = [Buffer.concat(this.pieces.slice(-2)).subarray(-END_BYTES)];
  }
}

/** A stream that hands each line to `take`, however long and without its ending. Empty lines are skipped. */
export function lineSink(take: (line: Buffer) => void): Writable {
  const decide = (line: Buffer) => {
    let end = line.length;
    if (line[end - 1] === NEWLINE) end--;
    if (line[end - 1] === RETURN) end--;
    if (end > 0) take(line.subarray(0, end));
  };
  const framer = new Framer(
    { order: () => 'hold', decide, forward() {}, read() {} },
    Number.POSITIVE_INFINITY,
  );
  return new Writable({
    write(chunk: Buffer, _encoding, done) {
      framer.push(chunk);
      done();
    },
    final(done) {
      framer.endLine();
      done();
    },
  });
}
