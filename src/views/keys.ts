import { on } from 'node:events';
import { StringDecoder } from 'node:string_decoder';

/** The keys that the user presses, one at a time and without Enter, until stdin ends or Ctrl-C or Ctrl-D. */
export async function* keyPresses(): AsyncGenerator<string> {
  const decoder = new StringDecoder();
  if (process.stdin.isTTY) process.stdin.setRawMode(true);
  try {
    for await (const [chunk] of on(process.stdin, 'data', { close: ['end'] })) {
      const text = decoder.write(chunk);
      // An arrow key arrives as an escape and letters, which are no answers.
      for (const key of text.startsWith('\x1b') ? '' : text) {
        if (key === '\x03' || key === '\x04') return;
        yield key.toLowerCase();
      }
    }
  } finally {
    if (process.stdin.isTTY) process.stdin.setRawMode(false);
    process.stdin.destroy();
  }
}
