import { closeSync, fchmodSync, fstatSync, openSync, readSync, statSync, writeSync } from 'node:fs';
import { dirname } from 'node:path';
import { FILE_MODE, makeDir } from '../base/files.ts';

const NEWLINE = 10;

/** Appends whole lines to files that many processes share, each batch in one `O_APPEND` write. */
export class Appender {
  private open?: { file: string; fd: number; inode: number; sizeAfterOurWrite: number };

  /** `lines` ends with a newline. */
  append(file: string, lines: string): void {
    let stat = this.open?.file === file ? statSync(file, { throwIfNoEntry: false }) : undefined;
    // A file that was deleted or replaced would swallow what is written to its old descriptor.
    if (!this.open || stat?.ino !== this.open.inode) {
      this.close();
      makeDir(dirname(file));
      const fd = openSync(file, 'a+', FILE_MODE);
      stat = fstatSync(fd);
      this.open = { file, fd, inode: stat.ino, sizeAfterOurWrite: 0 };
    }
    const { fd, sizeAfterOurWrite } = this.open;
    const text = stat.size !== sizeAfterOurWrite && endsTorn(fd, stat.size) ? `\n${lines}` : lines;
    const written = writeSync(fd, text);
    if (written < Buffer.byteLength(text)) throw new Error(`no space left for ${file}`);
    this.open.sizeAfterOurWrite = stat.size + written;
    // `scrub` may have replaced the file since we looked. A line that is written twice counts once.
    if (fstatSync(fd).nlink === 0 && statSync(file, { throwIfNoEntry: false })?.ino !== stat.ino)
      this.append(file, lines);
  }

  close(): void {
    if (this.open) closeSync(this.open.fd);
    this.open = undefined;
  }
}

function endsTorn(fd: number, size: number): boolean {
  const last = Buffer.alloc(1);
  if (size === 0 || readSync(fd, last, 0, 1, size - 1) === 0 || last[0] === NEWLINE) return false;
  // Another process may be halfway through its write. Setting the mode waits for the file's lock.
  fchmodSync(fd, fstatSync(fd).mode);
  const settled = fstatSync(fd).size;
  return settled === size || endsTorn(fd, settled);
}

export function appendOnce(file: string, lines: string): void {
  const appender = new Appender();
  try {
    appender.append(file, lines);
  } finally {
    appender.close();
  }
}
