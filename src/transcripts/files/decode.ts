import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';

const BIG_RECORD_BYTES = 1 << 20;
const MOST_UNCOLLECTED_BYTES = 16 << 20;

let collect: (() => void) | undefined;
let uncollected = 0;

/** A record's text. Left alone, V8 keeps many big ones that are done with, each at several times its size. */
export function decode(bytes: Buffer): string {
  if (bytes.length > BIG_RECORD_BYTES) uncollected += bytes.length;
  if (uncollected > MOST_UNCOLLECTED_BYTES) {
    setFlagsFromString('--expose-gc');
    collect ??= runInNewContext('gc');
    collect?.();
    uncollected = 0;
  }
  return bytes.toString();
}
