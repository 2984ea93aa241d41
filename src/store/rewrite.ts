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
  readSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { FILE_MODE, renameOnto } from '../base/files.ts';
import { appendOnce } from './append.ts';

const CHUNK_BYTES = 1 << 20;
const NEWLINE = 10;
const LEFTOVER = /^(.+\.jsonl)\.(?:draft|(\d+)\.replaced)$/;

/** Returns the same text for a line that stays as it is. */
export type LineChange = (line: string) => string;

/** Unlike `readLines` this skips no line, however long. Only the last piece may lack its newline. */
function* readPieces(fd: number, from: number): Generator<Buffer> {
  let held: Buffer[] = [];
  for (let offset = from; ; ) {
    const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
    const data = chunk.subarray(0, readSync(fd, chunk, 0, CHUNK_BYTES, offset));
    if (data.length === 0) break;
    offset += data.length;
    const end = data.lastIndexOf(NEWLINE) + 1;
    if (end > 0) {
      yield Buffer.concat([...held, data.subarray(0, end)]);
      held = [];
    }
    if (end < data.length) held.push(data.subarray(end));
  }
  if (held.length > 0) yield Buffer.concat(held);
}

const isWhole = (piece: Buffer) => piece.at(-1) === NEWLINE;
const linesIn = (piece: Buffer) =>
  piece.toString('utf8', 0, piece.length - Number(isWhole(piece))).split('\n');
const changed = (piece: Buffer, change: LineChange) => `${linesIn(piece).map(change).join('\n')}\n`;

function withFile<T>(file: string, flags: string, work: (fd: number) => T): T {
  const fd = openSync(file, flags, FILE_MODE);
  try {
    return work(fd);
  } finally {
    closeSync(fd);
  }
}

/** Reads the same lines that `rewriteLines` would, however long they are. */
export function* readEveryLine(file: string): Generator<string> {
  const fd = openSync(file, 'r');
  try {
    for (const piece of readPieces(fd, 0)) yield* linesIn(piece);
  } finally {
    closeSync(fd);
  }
}

/** Returns the offset after the last whole line. */
function writeDraft(file: string, draft: string, change: LineChange): number {
  return withFile(file, 'r', (from) =>
    withFile(draft, 'w', (to) => {
      let end = 0;
      for (const piece of readPieces(from, 0)) {
        if (!isWhole(piece)) break;
        writeFileSync(to, changed(piece, change));
        end += piece.length;
      }
      fsyncSync(to);
      return end;
    }),
  );
}

function copyLastLines(replaced: string, offset: number, file: string, change: LineChange): void {
  withFile(replaced, 'r', (fd) => {
    let end = offset;
    let seen = offset;
    const copy = () => {
      for (const piece of readPieces(fd, end)) {
        appendOnce(file, changed(piece, change));
        seen = end + piece.length;
        if (isWhole(piece)) end = seen;
      }
    };
    copy();
    rmSync(replaced);
    // Until the old file lost its last name, a wrapper could not tell that it was writing there.
    if (fstatSync(fd).size > seen) copy();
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
