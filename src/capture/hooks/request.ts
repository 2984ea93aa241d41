// The user's latest request, which the guard compares with a call. It is read from the end of the transcript.
import { closeSync, openSync, statSync } from 'node:fs';
import { isAssent } from '../../analysis/signs/request-words.ts';
import { asObject, tryParseJson } from '../../base/json.ts';
import { readChunks } from '../../base/lines.ts';
import type { TranscriptFormat } from '../transcripts/format.ts';
import { promptListener } from '../transcripts/prompt-listener.ts';

const TAIL_BYTES = 1 << 20;
const MAX_LINE_LENGTH = 100_000;

function readTail(file: string, size: number): string {
  const fd = openSync(file, 'r');
  try {
    return Buffer.concat(
      Array.from(readChunks(fd, Math.max(0, size - TAIL_BYTES)), (chunk) => Buffer.from(chunk)),
    ).toString();
  } finally {
    closeSync(fd);
  }
}

/** The latest request, after any that it only agrees to. There is none if it is too far back or cannot be read. */
export function readLatestRequests(file: string, format: TranscriptFormat): string[] {
  const requests: string[] = [];
  const listener = promptListener((text) => text && requests.unshift(text));
  try {
    const stat = statSync(file);
    for (const line of stat.isFile() ? readTail(file, stat.size).split('\n').reverse() : []) {
      if (line.length < MAX_LINE_LENGTH && /"user/i.test(line))
        format.read(asObject(tryParseJson(line)), listener);
      if (requests[0] && !isAssent(requests[0])) break;
    }
  } catch {
    // The guard does without it.
  }
  return requests;
}
