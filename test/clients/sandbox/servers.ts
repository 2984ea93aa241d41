// The MCP servers that the clients talk to. Each records what it receives, and that record is the truth about
// where a call went. Each also needs a token, so an entry that lost its environment or header stops working.
import { execFile } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { jsonLines } from '../../support/sandbox.ts';
import { describeTool } from '../model/model.ts';

export const PORT = 18080;
export const ORIGIN = `http://127.0.0.1:${PORT}`;
const TOKEN = ['made', 'up', 'for', 'tests'].join('-');
const PROGRAM = join(import.meta.dirname, 'server.mjs');

export interface Server {
  /** Its key in the config at the start. The tests still know it by this after a rename. */
  name: string;
  tools: string[];
  remote?: boolean;
  /** A remote server whose entry has no token, like one that the client signs in to. */
  isOpen?: boolean;
}

export type Local = { command: string; args: string[]; env: Record<string, string> };
export type Remote = { url: string; headers: Record<string, string> };

const fileName = (name: string) => encodeURIComponent(name);

export function writeServer(folder: string, { name, tools, isOpen }: Server): void {
  const properties = { id: { type: 'string' }, isError: { type: 'boolean' } };
  const description = {
    token: TOKEN,
    isOpen,
    info: { name, version: '1.0.0' },
    seen: join(folder, `${fileName(name)}.jsonl`),
    tools: tools.map((tool) => ({
      name: tool,
      description: describeTool(name, tool),
      inputSchema: { type: 'object', properties },
    })),
  };
  writeFileSync(join(folder, `${fileName(name)}.json`), JSON.stringify(description));
}

/** How a client reaches the server, in the keys that most configs use. */
export const launchFor = (folder: string, { name, remote, isOpen }: Server): Local | Remote =>
  remote
    ? { url: `${ORIGIN}/mcp/${fileName(name)}`, headers: isOpen ? {} : { Authorization: `Bearer ${TOKEN}` } }
    : {
        command: 'node',
        args: [PROGRAM, join(folder, `${fileName(name)}.json`)],
        env: { SERVER_TOKEN: TOKEN },
      };

export function readReceivedMessages(folder: string, { name }: Server) {
  const file = join(folder, `${fileName(name)}.jsonl`);
  return existsSync(file) ? jsonLines(readFileSync(file, 'utf8')) : [];
}

export const readReceivedCalls = (folder: string, server: Server) =>
  readReceivedMessages(folder, server)
    .filter(({ method }) => method === 'tools/call')
    .map(({ params }) => ({ id: params.arguments.id, server: server.name, tool: params.name }));

/** Streamable HTTP with no session: each request gets a stdio server of its own. */
export async function answerRemotely(
  folder: string,
  { method, url, headers }: IncomingMessage,
  body: string,
  response: ServerResponse,
) {
  const description = join(folder, `${url.slice('/mcp/'.length)}.json`);
  const isOpen = existsSync(description) && JSON.parse(readFileSync(description, 'utf8')).isOpen;
  if (!isOpen && headers.authorization !== `Bearer ${TOKEN}`) return response.writeHead(401).end();
  if (method !== 'POST') return response.writeHead(405).end();
  const server = promisify(execFile)(process.execPath, [PROGRAM, description], {
    env: { SERVER_TOKEN: TOKEN },
  });
  server.child.stdin.end(`${body}\n`);
  const { stdout } = await server;
  response.writeHead(stdout ? 200 : 202, stdout ? { 'content-type': 'application/json' } : {}).end(stdout);
}
