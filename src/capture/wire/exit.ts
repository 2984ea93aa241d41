import type { Readable } from 'node:stream';

const PATIENCE_MS = 50;

/**
 * Ends the process, by itself if it will. After a big message `process.exit` can wait for ever for V8's
 * compiler thread, which waits for a garbage collection (nodejs/node#54918).
 */
export function exit(code: number, fromClient: Readable): void {
  process.exitCode = code;
  fromClient.destroy();
  setTimeout(() => process.exit(), PATIENCE_MS).unref();
}
