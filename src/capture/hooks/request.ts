// The user's latest request, which the guard compares with a call. It is read from the end of the transcript.
import { statSync } from 'node:fs';
import { isAssent } from '../../analysis/signs/request-words.ts';
import { asObject, tryParseJson } from '../../base/json.ts';
import { readFileLines } from '../../base/lines.ts';
import type { TranscriptFormat } from '../transcripts/format.ts';
import { promptListener } from '../transcripts/prompt-listener.ts';

const TAIL_BYTES = 1 << 20;
const MAX_LINE_LENGTH = 100_000;

/** The latest request, after any that it only agrees to. There is none if it is too far back or cannot be read. */
export function readLatestRequests(file: string, format: TranscriptFormat): string[] {
  const requests: string[] = [];
  const listener = promptListener((text) => text && requests.unshift(text));
  try {
    const stat = statSync(file);
    const tail = stat.isFile() ? [...readFileLines(file, Math.max(0, stat.size - TAIL_BYTES))] : [];
    for (const { text: line = '' } of tail.reverse()) {
      if (line.length < MAX_LINE_LENGTH && /"user/i.test(line))
        format.read(asObject(tryParseJson(line)), listener);
      if (requests[0] && !isAssent(requests[0])) break;
    }
  } catch {
    // The guard does without it.
  }
  return requests;
}
