import { join } from 'node:path';
import { parseExact } from '../../../base/exact-json.ts';
import { asObject, asString, type JsonObject } from '../../../base/json.ts';
import type { Machine } from '../../../model/clients/client.ts';
import { desktopFolders } from '../../../model/clients/folders.ts';
import { rpcError, toolResult } from '../../../model/result.ts';
import type { CallEnding, Listener, TranscriptFormat } from '../format.ts';
import { listOf } from './content.ts';
import { parseTime } from './time.ts';

const LINE = /^(\d{4}-\d\d-\d\dT[\d:.]+Z) \[([^\]]+)\] \[([^\]]+)\] (?:Message from (client|server): )?/;
const LEVEL = /^(?:info|warn|error|debug)$/;
const ID = /^\{(?:"jsonrpc":"2.0",)?"id":"?([\w-]+)|"id":"?([\w-]+)"?\}$/;

function messageIn(body: string): JsonObject | undefined {
  if (!body.startsWith('{')) {
    const [, method = null, id = null, rest = ''] =
      /^(?:method="([^"]*)" ?)?(?:id="?([\w-]+)"? ?)?(.*)/.exec(body) ?? [];
    // A line that is still being written may lack part of its id.
    if ((!method || method === 'tools/call') && !/^(?:params|result|error)/.test(rest)) return undefined;
    return { method, id, partial: true, failed: /^error|isError/.test(rest) };
  }
  try {
    return asObject(parseExact(body));
  } catch (error) {
    // The app shortens long messages, which keeps both of their ends.
    if (!/truncated\]/.test(body)) throw error;
    const [, method = null, name = null] =
      /^\{"method":"([^"]*)"(?:,"params":\{"name":"([^"]*)")?/.exec(body) ?? [];
    const [, early, late = null] = ID.exec(body) ?? [];
    if (!early && !late) throw error;
    const failed = /^[^[]{0,60}"error":|"isError":true[^[]{0,60}$/.test(body);
    return { method, id: early ?? late, params: { name }, partial: true, failed };
  }
}

function endingOf({ partial, failed, error, result }: JsonObject): CallEnding {
  if (partial) return { outcome: failed ? 'error' : 'unknown' };
  return { result: error ? rpcError(error) : toolResult(result) };
}

function readMessage(
  server: string,
  time: number,
  from: string,
  message: JsonObject,
  listener: Listener,
): void {
  const idOf = (id: unknown) => `${server} ${typeof id === 'object' ? '' : id}`;
  const params = asObject(message.params);
  const { tools, nextCursor } = asObject(message.result);
  if (from === 'server') {
    if (message.method) return;
    if (tools) listener.toolList(listOf(server, tools), nextCursor ? 'some' : 'tools');
    else listener.end(idOf(message.id), () => ({ ...endingOf(message), time }));
  } else if (message.method === 'notifications/cancelled') {
    listener.end(idOf(params.requestId), () => ({ outcome: 'cancelled', time }));
  } else if (message.method === 'tools/call') {
    listener.call({
      id: idOf(message.id),
      counter: true,
      // The combined log and the server's own log may stamp one message a moment apart.
      key: `${idOf(message.id)} ${Math.floor(time / 1000)}`,
      name: { server, tool: asString(params.name) },
      args: params.arguments,
      argsLost: message.partial === true,
      time,
    });
  } else if (message.method && message.id !== undefined) {
    // Ids start again with the server, so the answer to this request is not that of an older call.
    listener.end(idOf(message.id), () => ({ outcome: 'unanswered' }));
  }
}

const logFolders = (machine: Machine) =>
  machine.platform === 'darwin'
    ? [join(machine.home, 'Library', 'Logs', 'Claude')]
    : desktopFolders(machine).map((folder) => join(folder, 'logs'));

export const claudeDesktop: TranscriptFormat = {
  id: 'claude-desktop',
  title: 'Claude Desktop',
  client: 'claude-desktop',
  locations: (machine) => logFolders(machine).map((path) => ({ path, pattern: /^\/mcp[^/]*\.log$/ })),

  parse(line) {
    const [head, timestamp = '', first = '', second = '', from] = LINE.exec(line) ?? [];
    if (!head || !(LEVEL.test(first) || LEVEL.test(second))) return undefined;
    const server = LEVEL.test(second) ? first : second;
    const metadata = line.lastIndexOf(' { metadata: ');
    const body = line.slice(head.length, metadata === -1 ? undefined : metadata).trim();
    return { timestamp, server, from: from ?? null, message: (from && messageIn(body)) ?? null };
  },

  recognises: () => true,

  read({ timestamp, server, from, message }, listener) {
    const time = parseTime(timestamp);
    if (!time || typeof from !== 'string') return;
    // The logs know no conversations, and each server has its own file, so a day stands for the host.
    listener.enter({ id: `claude-desktop-${String(timestamp).slice(0, 10)}`, thread: '', began: time });
    readMessage(String(server), time, from, asObject(message), listener);
  },
};
