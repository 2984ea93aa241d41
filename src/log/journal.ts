import { closeSync, existsSync, openSync, readFileSync, rmSync, writeSync } from 'node:fs';
import { dirname } from 'node:path';
import { FILE_MODE, makeDir, replaceFile } from './store.ts';

const COMPACT_AT_BYTES = 1 << 20;

/** The calls that are not in the log yet, each with its line of the journal. */
export type OpenCalls = ReadonlyMap<unknown, { journalled: string }>;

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

  add(line: string, others: OpenCalls): void {
    if (others.size === 0) this.length = 0;
    else if (this.length > this.compactAt) this.compact(others);
    if (this.fd === undefined) {
      makeDir(dirname(this.file));
      this.fd = openSync(this.file, 'w', FILE_MODE);
    }
    this.length += writeSync(this.fd, `${line}\n\n`, this.length) - 1;
  }

  /** A call that never ends would otherwise keep the journal growing. */
  private compact(open: OpenCalls): void {
    const lines = [...open.values()].map(({ journalled }) => `${journalled}\n`).join('');
    replaceFile(this.file, lines);
    if (this.fd !== undefined) closeSync(this.fd);
    this.fd = openSync(this.file, 'r+');
    this.length = Buffer.byteLength(lines);
    this.compactAt = COMPACT_AT_BYTES + 2 * this.length;
  }

  remove(): void {
    if (this.fd === undefined) return;
    closeSync(this.fd);
    this.fd = undefined;
    rmSync(this.file, { force: true });
  }
}

export function readJournal(file: string): string[] {
  const [lines = ''] = existsSync(file) ? readFileSync(file, 'utf8').split('\n\n', 1) : [];
  return lines.split('\n').filter(Boolean);
}
