import { writeSync } from 'node:fs';
import type { Writable } from 'node:stream';

/**
 * Writes to a pipe's descriptor directly while its stream has nothing queued, which saves a twentieth of a
 * small call's time. The rest goes through the stream, which also reports any error.
 */
export function quickWriter(stream: Writable): (bytes: Buffer) => void {
  // Node gives a child's descriptor no public name. Without it, as on Windows, only the stream is used.
  const fd = (stream as { _handle?: { fd?: number } })._handle?.fd ?? -1;
  return (bytes) => {
    if (!stream.writable) return;
    let written = 0;
    try {
      if (fd >= 0 && stream.writableLength === 0) written = writeSync(fd, bytes);
    } catch {
      // The pipe is full or closed.
    }
    if (written < bytes.length) stream.write(written > 0 ? bytes.subarray(written) : bytes);
  };
}
