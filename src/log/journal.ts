import { closeSync, existsSync, openSync, readFileSync, rmSync, writeSync } from 'node:fs';
import { dirname } from 'node:path';
import { FILE_MODE, makeDir, replaceFile } from './store.ts';

const COMPACT_AT_BYTES = 1 << 20;

/**
 * The starts of a session's open calls, to be logged if it dies. A call costs one write and finishing costs
 * none: an empty line ends the journal, and with no call open the next write starts again from the top.
 * So the journal may still hold finished calls, and recovery checks each against the log.
 */
export class Journal {
  private fd?: number;
  private length = 0;
  private compactAt = COMPACT_AT_BYTES;
  private readonly open = new Map<number, string>();

  constructor(private readonly file: string) {}

  add(call: number, line: string): void {
    if (this.open.size === 0) this.length = 0;
    else if (this.length > this.compactAt) this.compact();
    this.open.set(call, line);
    if (this.fd === undefined) {
      makeDir(dirname(this.file));
      this.fd = openSync(this.file, 'w', FILE_MODE);
    }
    this.length += writeSync(this.fd, `${line}\n\n`, this.length) - 1;
  }

  settle(call: number): void {
    this.open.delete(call);
  }

  /** A call that never ends would otherwise keep the journal growing. */
  private compact(): void {
    const lines = [...this.open.values()].map((line) => `${line}\n`).join('');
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
