// Finds out from its content how a file is laid out and which reader understands it.
import { closeSync, fstatSync, openSync } from 'node:fs';
import { UserError } from '../../../base/errors.ts';
import { type Decode, type Line, readChunks, splitLines } from '../../../base/lines.ts';
import type { TranscriptFormat } from '../format.ts';
import { MAX_RECORD_BYTES } from '../format.ts';
import { formats } from '../formats/index.ts';
import { opencode } from '../formats/opencode.ts';
import { refuseIfUnread } from '../formats/unread.ts';
import { digest } from '../ids.ts';
import { bytesAt, decompressed, windowBytes } from './bytes.ts';
import { readPieces } from './document.ts';
import { isDocument, parseEntries, recordsIn, type TranscriptEntry } from './entries.ts';
import { opencodeEntries } from './opencode-db.ts';

// A server's stderr can fill the start of a log.
const LINES_TO_TRY = 1000;
const SMALL_DOCUMENT = 1 << 20;
const FINGERPRINT_BYTES = 2048;

/** A search of a line's bytes is some twenty times as fast as decoding and parsing them. */
export type LineTest = (line: Buffer) => boolean;

export function holdsAny(marks: string[]): LineTest {
  const needles = marks.map((mark) => Buffer.from(mark));
  return (line) => needles.some((needle) => line.includes(needle));
}

const decodeIf =
  (isNeeded: LineTest): Decode =>
  (bytes, start, end) =>
    isNeeded(bytes.subarray(start, end)) ? bytes.toString('utf8', start, end) : '';

export interface Transcript {
  file: string;
  format: TranscriptFormat;
  layout: 'lines' | 'compressed' | 'document' | 'database' | 'skimmed';
  modified: number;
  /**
   * `from` is an entry's `next`. Only lines and databases can start anywhere but at the beginning. In a file of
   * lines, one that `isNeeded` turns down gives an entry without records.
   */
  entries(from: number, isNeeded?: LineTest): Iterable<TranscriptEntry>;
  /** Changes when what lies before `offset` is no longer what was read. */
  fingerprint(offset: number): string;
}

function formatOf(lines: Iterable<Line>): TranscriptFormat | undefined {
  let tried = 0;
  let resembled: TranscriptFormat[] | undefined;
  for (const { text } of lines) {
    const asJson = recordsIn(text) ?? [];
    for (const record of asJson) refuseIfUnread(record);
    const format = formats.find(({ parse, recognises }) =>
      (parse ? recordsIn(text, parse) : asJson)?.some(recognises),
    );
    if (format) return format;
    for (const record of asJson)
      resembled = (resembled ?? formats).filter(({ resembles }) => resembles?.(record));
    if (++tried === LINES_TO_TRY) break;
  }
  return resembled?.[0];
}

/** A first line that is no JSON starts a document, unless it is a torn record among whole ones. */
function looksLikeDocument(fd: number, head: string): boolean {
  if (!/^(?:\{|\[\s*[[{])/.test(head)) return false;
  let isTorn = false;
  for (const { text } of splitLines(readChunks(fd), MAX_RECORD_BYTES)) {
    if (isTorn) return text?.[0] !== '{';
    const records = recordsIn(text);
    if (text && records?.[0]) return text.length > SMALL_DOCUMENT && isDocument(records[0]);
    isTorn = !records;
    if (isTorn && (head[0] === '[' || text?.trimEnd().endsWith('['))) return true;
  }
  return isTorn;
}

function whyUnknown(start: Buffer, head: string): string {
  if (/^(?:fffe|feff)/.test(start.toString('hex', 0, 2))) return 'it is UTF-16 text. Save it as UTF-8.';
  if (start.toString('hex', 0, 2) === '1f8b') return 'it is compressed with gzip. Unpack it first.';
  if (start.includes(0)) return 'it is not text, so it is no transcript.';
  return head[0] === '{' || head[0] === '['
    ? 'it holds no record of a known transcript format.'
    : 'it does not start as JSON, and is no Claude Desktop log.';
}

function recognise(file: string, fd: number): Pick<Transcript, 'format' | 'layout' | 'entries'> | undefined {
  const start = bytesAt(fd, 0, 4096);
  const head = start.toString().trimStart();
  if (head === '' && start.length < 4096) return undefined;
  if (head.startsWith('SQLite format 3\0')) {
    return { format: opencode, layout: 'database', entries: (since) => opencodeEntries(file, since) };
  }
  const lines = {
    layout: 'lines',
    read: (from: number, isNeeded?: LineTest) =>
      splitLines(readChunks(fd, from), MAX_RECORD_BYTES, from, isNeeded && decodeIf(isNeeded)),
  } as const;
  const document = { layout: 'document', read: () => readPieces(fd) } as const;
  const compressed = {
    layout: 'compressed',
    read: () => splitLines(decompressed(readChunks(fd)), MAX_RECORD_BYTES),
  } as const;
  const isCompressed = start.toString('hex', 0, 4) === '28b52ffd';
  if (isCompressed && windowBytes(start) > MAX_RECORD_BYTES)
    throw new UserError('it is compressed with a window of over 32 MiB. Unpack it first.');
  const layouts = isCompressed ? [compressed] : looksLikeDocument(fd, head) ? [document, lines] : [lines];
  for (const { layout, read } of layouts) {
    const format = formatOf(read(0));
    if (format)
      return {
        format,
        layout,
        entries: (from, isNeeded) => parseEntries(read(from, isNeeded), format.parse),
      };
  }
  throw new UserError(whyUnknown(start, head));
}

/** Runs `work` on a transcript, unless the file is empty. Throws the reason if it is of no known format. */
export function withTranscript<T>(file: string, work: (transcript: Transcript) => T): T | undefined {
  const fd = openSync(file, 'r');
  try {
    const known = recognise(file, fd);
    if (!known) return undefined;
    const { mtimeMs, ino } = fstatSync(fd);
    const fingerprint = (offset: number) => {
      if (known.layout === 'database') return String(ino);
      const ends = [Math.min(offset, FINGERPRINT_BYTES), offset];
      return digest(ends.map((end) => bytesAt(fd, Math.max(0, end - FINGERPRINT_BYTES), end).toString()));
    };
    return work({ file, ...known, modified: Math.floor(mtimeMs), fingerprint });
  } finally {
    closeSync(fd);
  }
}
