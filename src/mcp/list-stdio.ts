// Starts one server, asks it for its tools and ends it. The SDK's own client would end only its direct child,
// which leaves the server behind an `npx`, and would reject a whole list for one malformed tool.

import { once } from 'node:events';
import { errorCode, errorMessage } from '../base/errors.ts';
import { stringifyExact } from '../base/exact-json.ts';
import type { Json, JsonObject } from '../base/json.ts';
import { lineSink } from './framing.ts';
import { type Channel, listTools, MAX_LIST_BYTES, type ToolListing, within } from './handshake.ts';
import { messagesIn } from './messages.ts';
import { ServerProcess } from './server-process.ts';

const STDERR_KEPT = 16_384;
const NO_SUCH_METHOD = { code: -32601, message: 'Method not found' };

interface StdioLaunch {
  command: string[];
  env: NodeJS.ProcessEnv;
  cwd: string;
  timeoutMs: number;
}

/** Both texts may hold secrets. */
export class ListingFailed extends Error {
  constructor(
    reason: string,
    readonly stderr: string,
  ) {
    super(reason);
  }
}

/** `noisy` says that the server wrote something other than messages to stdout. */
function channelTo({ child }: ServerProcess): Channel & { noisy: boolean } {
  const waiting = new Map<Json | undefined, (response: JsonObject) => void>();
  const send = (message: object) =>
    void child.stdin.write(`${stringifyExact({ jsonrpc: '2.0', ...message })}\n`);
  const channel = {
    noisy: false,
    notify: async (method: string) => send({ method }),
    request: (method: string, params: JsonObject) =>
      new Promise<JsonObject>((resolve) => {
        const id = waiting.size + 1;
        waiting.set(id, resolve);
        send({ id, method, params });
      }),
  };
  child.stdin.on('error', () => {});
  const takeLine = (line: Buffer) => {
    const messages = messagesIn(line).filter(({ jsonrpc }) => jsonrpc);
    if (messages.length === 0 && line.toString().trim()) channel.noisy = true;
    for (const message of messages) {
      const { id, method } = message;
      if (!method) waiting.get(id)?.(message);
      else if (id !== undefined) send(method === 'ping' ? { id, result: {} } : { id, error: NO_SUCH_METHOD });
    }
  };
  child.stdout.pipe(lineSink(takeLine));
  return channel;
}

/** Rejects when the server can no longer give a list. */
function failureOf({ child }: ServerProcess, program?: string): Promise<never> {
  return new Promise((_, reject) => {
    const fail = (reason: string) => reject(new Error(reason));
    let bytes = 0;
    child.stdout.on('data', (chunk) => {
      bytes += chunk.length;
      if (bytes > MAX_LIST_BYTES) fail(`it wrote over ${MAX_LIST_BYTES >> 20} MiB`);
    });
    const missing = `its command "${program}" or its folder was not found`;
    once(child, 'close').then(
      ([code, signal]) => fail(`it exited with ${signal ?? `status ${code}`}`),
      (error) => fail(errorCode(error) === 'ENOENT' ? missing : errorMessage(error)),
    );
  });
}

export async function listStdioTools(start: StdioLaunch): Promise<ToolListing & { noisy: boolean }> {
  const { command, env, cwd, timeoutMs } = start;
  const server = new ServerProcess(command, { env, cwd, stderr: 'pipe' });
  const channel = channelTo(server);
  let stderr = '';
  server.child.stderr?.setEncoding('utf8').on('data', (chunk) => {
    stderr = (stderr + chunk).slice(-STDERR_KEPT);
  });
  try {
    const listed = await within(timeoutMs, Promise.race([listTools(channel), failureOf(server, command[0])]));
    return { ...listed, noisy: channel.noisy };
  } catch (error) {
    throw new ListingFailed(errorMessage(error), stderr);
  } finally {
    for (const stream of server.child.stdio) stream?.destroy();
    await server.stop();
  }
}
