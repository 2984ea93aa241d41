// `mcp-attrib hook`. Whatever goes wrong, it ends with code 0 and no answer, since clients take some other codes
// for a refusal. It avoids `process.stdin` and `process.stdout`, which take longer to set up than the work takes.
import { readSync, writeSync } from 'node:fs';
import { errorCode, errorMessage, UserError } from '../../base/errors.ts';
import { tryParseExact } from '../../base/exact-json.ts';
import { isObject } from '../../base/json.ts';
import { warn } from '../../base/warn.ts';
import { adapters } from './clients/index.ts';
import { handleEvent } from './handle.ts';

const CHUNK_BYTES = 1 << 16;
const MAX_PAYLOAD_BYTES = 128 << 20;

function readChunk(): Buffer {
  const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
  for (;;) {
    try {
      return chunk.subarray(0, readSync(0, chunk));
    } catch (error) {
      // Windows ends a pipe with an error, and a pipe that does not block may be empty for a moment.
      if (errorCode(error) === 'EOF') return chunk.subarray(0, 0);
      if (errorCode(error) !== 'EAGAIN') throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
    }
  }
}

/** It reads to the end even past the limit, or the client's write would fail. */
function readPayload(): string {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for (let chunk = readChunk(); chunk.length > 0; chunk = readChunk()) {
    bytes += chunk.length;
    if (bytes <= MAX_PAYLOAD_BYTES) chunks.push(chunk);
  }
  if (bytes > MAX_PAYLOAD_BYTES) throw new UserError(`The event is over ${MAX_PAYLOAD_BYTES >> 20} MiB.`);
  return Buffer.concat(chunks).toString().trim();
}

/** Returns the kind of event that it handled, such as `codex-before`, if the payload was about an MCP call. */
export function runHook(store: string, client: string | undefined): string | undefined {
  try {
    const adapter = adapters.find((known) => known.client === client);
    if (!adapter)
      throw new UserError(`--client takes one of ${adapters.map(({ client }) => client).join(', ')}.`);
    const payload = tryParseExact(readPayload());
    if (!isObject(payload)) throw new UserError('The event on stdin is not a JSON object.');
    const event = adapter.read(payload);
    const objection = event && handleEvent(store, adapter, event);
    if (objection) writeSync(1, `${JSON.stringify(adapter.answer(objection))}\n`);
    return event && `${client}-${event.phase}`;
  } catch (error) {
    warn(`The hook logged nothing, and the call goes on. ${errorMessage(error)}`);
    return undefined;
  }
}
