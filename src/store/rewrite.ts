// Rewrites a file of the log while wrappers go on appending to it, without losing a line even when killed.
//
// 1. The new text is written to a draft.
// 2. The old file gets a second name (a hard link), which records how far the draft got.
// 3. The draft is renamed onto the file.
// 4. Lines that were appended to the old file meanwhile are copied over, and its second name is removed.
//
// A wrapper that writes to the old file after that sees that it has been deleted, and writes its line again.
import {
  closeSync,
  existsSync,
  fstatSync,
  fsyncSync,
  linkSync,
  openSync,
  readdirSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { FILE_MODE, renameOnto } from '../base/files.ts';
import { readChunks, readFileLines, splitLines } from '../base/lines.ts';
import { appendOnce } from './append.ts';

const BATCH_LENGTH = 1 << 20;
// Readers skip a line that is too long to be a record, but a rewrite must not lose it.
const ANY_LENGTH = Number.POSITIVE_INFINITY;
const LEFTOVER = /^(.+\.jsonl)\.(?:draft|(\d+)\.replaced)$/;

/** Returns the same text for a line that stays as it is. */
export type LineChange = (line: string) => string;

function withFile<T>(file: string, flags: string, work: (fd: number) => T): T {
  const fd = openSync(file, flags, FILE_MODE);
  try {
    return work(fd);
  } finally {
    closeSync(fd);
  }
}

/** Reads the same lines that `rewriteLines` would. */
export function* readEveryLine(file: string): Generator<string> {
  for (const { text = '' } of readFileLines(file, 0, ANY_LENGTH)) yield text;
}

/** Returns the offset after the last whole line. */
function writeDraft(file: string, draft: string, change: LineChange): number {
  return withFile(draft, 'w', (fd) => {
    let end = 0;
    let batch = '';
    for (const { text = '', at, next } of readFileLines(file, 0, ANY_LENGTH)) {
      if (next === at) break;
      batch += `${change(text)}\n`;
      end = next;
      if (batch.length < BATCH_LENGTH) continue;
      writeFileSync(fd, batch);
      batch = '';
    }
    writeFileSync(fd, batch);
    fsyncSync(fd);
    return end;
  });
}

function copyLastLines(replaced: string, offset: number, file: string, change: LineChange): void {
  withFile(replaced, 'r', (fd) => {
    let end = offset;
    const copy = () => {
      for (const { text = '', next } of splitLines(readChunks(fd, end), ANY_LENGTH, end)) {
        appendOnce(file, `${change(text)}\n`);
        end = next;
      }
    };
    const { size } = fstatSync(fd);
    copy();
    rmSync(replaced);
    // Until the old file lost its last name, a wrapper could not tell that it was writing there.
    if (fstatSync(fd).size > size) copy();
  });
}

/** Only one process at a time may do this. */
export function rewriteLines(file: string, change: LineChange): void {
  const draft = `${file}.draft`;
  let end = 0;
  const replaced = () => `${file}.${end}.replaced`;
  try {
    end = writeDraft(file, draft, change);
    linkSync(file, replaced());
    renameOnto(draft, file);
  } catch (error) {
    for (const leftover of [draft, replaced()]) rmSync(leftover, { force: true });
    throw error;
  }
  copyLastLines(replaced(), end, file, change);
}

/** What rewrites that were killed have left in a folder. */
export const unfinishedRewrites = (folder: string) =>
  existsSync(folder) ? readdirSync(folder).filter((name) => LEFTOVER.test(name)) : [];

export function finishRewrites(folder: string, change: LineChange): void {
  for (const leftover of unfinishedRewrites(folder)) {
    const [, name = '', offset] = LEFTOVER.exec(leftover) ?? [];
    const [path, file] = [join(folder, leftover), join(folder, name)];
    const wasReplaced = offset !== undefined && existsSync(file) && statSync(file).ino !== statSync(path).ino;
    if (wasReplaced) copyLastLines(path, Number(offset), file, change);
    else rmSync(path);
  }
}
