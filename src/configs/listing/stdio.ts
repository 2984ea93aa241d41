// Starts one server, asks it for its tools and ends it.
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { Client, ProtocolError, type Transport } from '@modelcontextprotocol/client';
import { z } from 'zod';
import { version } from '../../package.ts';
import { type Tool, toolsIn } from '../../record/catalog.ts';
import type { ServerInfo } from '../../record/session.ts';
import { ServerProcess } from '../../relay/server-process.ts';
import { codeOf, messageOf } from '../../user-error.ts';

const MAX_OUTPUT_BYTES = 64 << 20;
const MAX_TOOLS = 50_000;
const STDERR_KEPT = 16_384;
// The SDK's own schema would reject a whole list for one malformed tool.
const PAGE = z.looseObject({ tools: z.array(z.unknown()), nextCursor: z.string().nullish() });

export interface Start {
  command: string[];
  env: NodeJS.ProcessEnv;
  cwd: string;
  timeoutMs: number;
}

export interface Listed {
  tools: Tool[];
  serverInfo?: ServerInfo;
  /** It wrote something other than messages to stdout. */
  noisy?: boolean;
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

/** The SDK's own transport ends only its direct child, which leaves the server behind an `npx`. */
function transportTo({ child }: ServerProcess, onNoise: () => void): Transport {
  const transport: Transport = {
    start: async () => {},
    send: async (message) => void child.stdin.write(`${JSON.stringify(message)}\n`),
    close: async () => transport.onclose?.(),
  };
  child.stdin.on('error', () => {});
  // This cancels the requests that are still open, whose timers would keep the command running.
  child.stdout.on('close', () => setImmediate(transport.close));
  createInterface({ input: child.stdout }).on('line', (line) => {
    try {
      const message = JSON.parse(line);
      if (message.jsonrpc) return transport.onmessage?.(message);
    } catch {
      // It is noise, like JSON that is no message.
    }
    if (line.trim()) onNoise();
  });
  return transport;
}

async function listPages(client: Client, timeout: number): Promise<Tool[]> {
  const tools = new Map<string, Tool>();
  const cursors = new Set<string>();
  for (let cursor: string | undefined; ; ) {
    const page = await client.request({ method: 'tools/list', params: { cursor } }, PAGE, { timeout });
    for (const tool of toolsIn(page.tools)) tools.set(tool.name, tool);
    if (tools.size > MAX_TOOLS) throw new Error(`it lists more than ${MAX_TOOLS} tools`);
    if (typeof page.nextCursor !== 'string') return [...tools.values()];
    cursor = page.nextCursor;
    if (cursors.has(cursor)) throw new Error('its pages of tools never end');
    cursors.add(cursor);
  }
}

async function converse(server: ServerProcess, timeout: number): Promise<Listed> {
  let noisy = false;
  const transport = transportTo(server, () => {
    noisy = true;
  });
  const connect = async (mode: 'legacy' | 'auto') => {
    const client = new Client({ name: 'mcp-attrib', version }, { versionNegotiation: { mode } });
    await client.connect(transport, { timeout });
    return client;
  };
  // Some older servers exit at any request before `initialize`, while a newer one only declines that.
  const client = await connect('legacy').catch((error) =>
    error instanceof ProtocolError ? connect('auto') : Promise.reject(error),
  );
  const tools = await listPages(client, timeout).catch((error) =>
    client.getServerCapabilities()?.tools ? Promise.reject(error) : [],
  );
  return { tools, serverInfo: client.getServerVersion(), noisy };
}

export async function listStdioTools({ command, env, cwd, timeoutMs }: Start): Promise<Listed> {
  const server = new ServerProcess(command, { env, cwd, stderr: 'pipe' });
  const { child } = server;
  let stderr = '';
  let outputBytes = 0;
  let timer: NodeJS.Timeout | undefined;
  child.stderr?.setEncoding('utf8').on('data', (chunk) => {
    stderr = (stderr + chunk).slice(-STDERR_KEPT);
  });
  const givenUp = new Promise<never>((_, reject) => {
    const fail = (reason: string) => reject(new Error(reason));
    timer = setTimeout(fail, timeoutMs, `it gave no list within ${timeoutMs / 1000} s`);
    child.stdout.on('data', (chunk) => {
      outputBytes += chunk.length;
      if (outputBytes > MAX_OUTPUT_BYTES) fail(`it wrote more than ${MAX_OUTPUT_BYTES >> 20} MiB`);
    });
    once(child, 'close').then(
      ([code, signal]) => fail(`it exited with ${signal ?? `status ${code}`}`),
      (error) =>
        fail(
          codeOf(error) === 'ENOENT'
            ? `its command "${command[0]}" or its folder was not found`
            : messageOf(error),
        ),
    );
  });
  try {
    // The SDK's own time limit only has to outlast ours.
    return await Promise.race([converse(server, 2 * timeoutMs), givenUp]);
  } catch (error) {
    // A server that closed its output is most likely exiting, and its status says more.
    const cause = child.stdout.closed ? await givenUp.catch((reason) => reason) : error;
    throw new ListingFailed(messageOf(cause), stderr);
  } finally {
    clearTimeout(timer);
    for (const stream of child.stdio) stream?.destroy();
    await server.stop();
  }
}
