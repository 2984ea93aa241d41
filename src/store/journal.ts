import { closeSync, existsSync, openSync, readFileSync, rmSync, writeSync } from 'node:fs';
import { replaceFile } from '../base/files.ts';

const COMPACT_AT_BYTES = 1 << 20;

/** The calls that are not in the log yet, each with its line of the journal. */
export type JournalledCalls = ReadonlyMap<unknown, { journalled: string }>;

/**
 * The starts of a session's open calls, to be logged if it dies. A call costs one write and finishing costs
 * none: an empty line ends the journal, and with no call open the next write starts again from the top.
 * So the journal may still hold finished calls, and recovery checks each against the log.
 */
export class Journal {
  private fd?: number;
  private length = 0;
  private compactAt = COMPACT_AT_BYTES;

  constructor(private readonly file: string) {}

  add(line: string, others: JournalledCalls): void {
    if (others.size === 0) this.length = 0;
    const fd = this.fd === undefined || this.length > this.compactAt ? this.rewrite(others) : this.fd;
    this.length += writeSync(fd, `${line}\n\n`, this.length) - 1;
  }

  /** Starts the file afresh with the open calls. One that never ends would otherwise keep it growing. */
  private rewrite(open: JournalledCalls): number {
    const lines = [...open.values()].map(({ journalled }) => `${journalled}\n`).join('');
    // Windows cannot replace a file that is open.
    this.close();
    replaceFile(this.file, lines);
    this.fd = openSync(this.file, 'r+');
    this.length = Buffer.byteLength(lines);
    this.compactAt = COMPACT_AT_BYTES + 2 * this.length;
    return this.fd;
  }

  /** The next call writes the file anew. */
  close(): void {
    if (this.fd !== undefined) closeSync(this.fd);
    this.fd = undefined;
  }

  remove(): void {
    this.close();
    rmSync(this.file, { force: true });
  }
}

export function readJournal(file: string): string[] {
  const [lines = ''] = existsSync(file) ? readFileSync(file, 'utf8').split('\n\n', 1) : [];
  return lines.split('\n').filter(Boolean);
}
