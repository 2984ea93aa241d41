// Runs inside the sandbox, whose loopback nothing outside can reach. It serves the scripted model and the remote
// MCP servers there for as long as one command runs. Its argument is a file that holds a `Job`.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';
import { type Script, scriptedModel } from '../model/model.ts';
import { answerRemotely, PORT } from './servers.ts';

export interface Job {
  command: string[];
  /** The folder that describes the MCP servers. */
  servers: string;
  /** What the model is to do, and the file that gets its `Conversation`. */
  model?: { script: Script; record: string };
}

const job: Job = JSON.parse(readFileSync(process.argv[2], 'utf8'));
const model = job.model && scriptedModel(job.model.script);

const server = createServer(async (request, response) => {
  const body = await text(request).catch(() => '');
  if (request.url.startsWith('/mcp/')) await answerRemotely(job.servers, request, body, response);
  else if (!model?.answer(request.url, body, response)) response.writeHead(404).end('{}');
});
await once(server.listen(PORT, '127.0.0.1'), 'listening');

function isWrapper(pid: string): boolean {
  try {
    return readFileSync(`/proc/${pid}/cmdline`, 'utf8').includes('cli.cjs\0wrap\0');
  } catch {
    return false;
  }
}

const [program, ...args] = job.command;
const [status] = await once(spawn(program, args, { stdio: 'inherit' }), 'exit');
if (model) writeFileSync(job.model.record, JSON.stringify(model.conversation, null, 2));
// The end of the sandbox would kill a wrapper that is still logging its own end, which no real machine does.
while (readdirSync('/proc').some(isWrapper)) await setTimeout(20);
process.exit(status ?? 1);
