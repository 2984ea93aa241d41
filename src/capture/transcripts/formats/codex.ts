// Codex's rollouts, and the output of `codex exec --json`, which holds the same items.
import { join } from 'node:path';
import { asObject, asString, isObject, type Json, type JsonObject } from '../../../base/json.ts';
import { codexFolder } from '../../../model/clients/codex.ts';
import { rpcError, toolResult } from '../../../model/result.ts';
import type { CallEnding, Listener, RawToolName, TranscriptFormat } from '../format.ts';
import { realId } from '../ids.ts';
import { argsOf, definitionOf, failure, objectsIn, resultOf, textOf } from './content.ts';
import { parseTime } from './time.ts';

const WORDING = {
  rejected:
    /^(?:user rejected MCP tool call|MCP tool call (?:blocked|cancelled(?::| before approval))|Tool call blocked by \w+ hook)/,
  // Codex says this also when nobody was asked.
  cancelled: /^(?:user cancelled MCP tool call|aborted\b)/,
  noSuchTool: /unknown MCP server|^unsupported call/,
};
const NEVER_RAN = /^(?:unsupported call|tool call error|err: )/;
// Codex's own tools for MCP resources are recorded like calls to a server.
const RESOURCE_TOOL = /^(?:list_mcp_resources|list_mcp_resource_templates|read_mcp_resource)$/;
const BLOCKED_IN_SCRIPT = 'Script error:\nTool call blocked by PreToolUse hook';
const TIMING = /^Wall time: [^\n]*\nOutput:\n?/;
const RECORDS = ['session_meta', 'response_item', 'event_msg', 'turn_context'];

function exposedName(namespace: Json | undefined, name: string): string {
  if (typeof namespace !== 'string') return name;
  return namespace.endsWith('__') || name.startsWith('_') ? namespace + name : `${namespace}__${name}`;
}

const nameOfItem = (server: string, tool: string): RawToolName =>
  RESOURCE_TOOL.test(tool) ? { server, tool, isMcp: false } : { server, tool };

/** How a call ended, from the item that rollouts and `codex exec --json` both hold. */
function endingOfItem({ error, result, status }: JsonObject): CallEnding {
  if (error) return failure(rpcError(error), WORDING);
  if (status === 'declined') return { outcome: 'rejected' };
  const { structured_content = null, is_error, ...rest } = asObject(result);
  const read = toolResult(
    structured_content === null ? rest : { ...rest, structuredContent: structured_content },
  );
  return { result: { ...read, flagged: read.flagged || is_error === true || status === 'failed' } };
}

/** The end of a call, which alone has the true names of its server and tool. */
function readEnd(item: JsonObject, end: number | undefined, listener: Listener): void {
  const { secs, nanos } = asObject(item.duration);
  const took = Math.round(Number(secs) * 1000 + Number(nanos) / 1e6) || 0;
  if (typeof item.server !== 'string' || typeof item.tool !== 'string') return;
  listener.call({
    id: asString(item.id),
    key: realId(item.id),
    name: nameOfItem(item.server, item.tool),
    ...argsOf(item.arguments),
    time: end && parseTime(end - took),
    ending: { ...endingOfItem(item), time: end },
    continues: true,
  });
}

function readEvent(event: JsonObject, timestamp: Json | undefined, listener: Listener): void {
  if (event.type === 'user_message') listener.prompt(textOf(event.message));
  else if (event.type === 'mcp_tool_call_end') {
    const { Ok = null, Err = null } = asObject(event.result);
    const item = {
      ...event,
      ...asObject(event.invocation),
      id: event.call_id ?? null,
      result: Ok,
      error: Err,
    };
    readEnd(item, parseTime(timestamp), listener);
  } else if (event.type === 'item_completed') {
    const item = asObject(event.item);
    if (item.type === 'UserMessage') listener.prompt(textOf(item.content));
    if (item.type === 'McpToolCall')
      readEnd(item, parseTime(event.completed_at_ms) ?? parseTime(timestamp), listener);
  }
}

function endingOfOutput(output: Json | undefined): CallEnding {
  const result = resultOf(isObject(output) ? output.content : output);
  result.text = result.text.replace(TIMING, '');
  const neverRan = [NEVER_RAN, WORDING.rejected, WORDING.cancelled].some((words) => words.test(result.text));
  return neverRan || asObject(output).success === false ? failure(result, WORDING) : { result };
}

/** A call that a hook stops inside a script gets no item. Only the script's error names it, without its arguments. */
function readScriptOutput(item: JsonObject, time: number | undefined, listener: Listener): void {
  const texts = objectsIn(item.output).map(({ text }) => textOf(text));
  const error =
    texts[0]?.startsWith('Script failed') && texts.find((text) => text.startsWith(BLOCKED_IN_SCRIPT));
  const exposed = error && / Tool: (mcp__\w+)/.exec(error.slice(error.lastIndexOf(' Tool: ')))?.[1];
  if (!exposed) return;
  const id = realId(item.call_id);
  listener.call({ id, key: id, name: { exposed }, argsLost: true, time, ending: { outcome: 'rejected' } });
}

function readItem(item: JsonObject, timestamp: Json | undefined, listener: Listener): void {
  const id = asString(item.call_id);
  if (item.type === 'function_call' && typeof item.name === 'string') {
    const exposed = exposedName(item.namespace, item.name);
    // Built-in tools have namespaces too. An MCP call without the marker is found by its end event.
    const isMcp = item.namespace ? exposed.startsWith('mcp__') : exposed.includes('__');
    if (!isMcp) return;
    listener.call({
      id,
      key: realId(id),
      name: { exposed },
      ...argsOf(item.arguments),
      time: parseTime(timestamp),
    });
  } else if (item.type === 'function_call_output') {
    listener.end(realId(id), () => ({ ...endingOfOutput(item.output), time: parseTime(timestamp) }));
  } else if (item.type === 'custom_tool_call_output') {
    readScriptOutput(item, parseTime(timestamp), listener);
  } else if (item.type === 'tool_search_output') {
    const namespaces = objectsIn(item.tools).filter(({ name }) => asString(name)?.startsWith('mcp__'));
    const found = namespaces.flatMap((namespace) =>
      objectsIn(namespace.tools).map((tool) => ({
        name: { exposed: exposedName(namespace.name, asString(tool.name) ?? '') },
        definition: definitionOf(tool),
      })),
    );
    listener.toolList(found, 'some');
  }
}

export const codex: TranscriptFormat = {
  id: 'codex',
  title: 'Codex',
  client: 'codex',
  marks: ['mcp_', 'McpToolCall', '__'],
  locations: (machine) =>
    ['sessions', 'archived_sessions'].map((name) => ({
      path: join(codexFolder(machine), name),
      pattern: /\.jsonl(?:\.zst)?$/,
    })),

  recognises: ({ type, payload }) => typeof type === 'string' && RECORDS.includes(type) && isObject(payload),

  read({ type, timestamp, payload: body }, listener) {
    const payload = asObject(body);
    if (type === 'event_msg') readEvent(payload, timestamp, listener);
    else if (type === 'response_item') readItem(payload, timestamp, listener);
    // A fork replays its parent's header after its own.
    else if (type === 'session_meta' && !listener.conversation.id) {
      const { subagent } = asObject(payload.source);
      const parent = asString(asObject(asObject(subagent).thread_spawn).parent_thread_id);
      const thread = asString(payload.id);
      const root = subagent && payload.session_id !== thread ? asString(payload.session_id) : undefined;
      listener.enter({
        id: root ?? parent ?? thread,
        thread,
        project: asString(payload.cwd),
        began: parseTime(payload.timestamp ?? timestamp),
        subagent: Boolean(subagent),
      });
    }
  },
};

/** The output of `codex exec --json`, which has no times and counts its ids from zero on every run. */
export const codexExec: TranscriptFormat = {
  id: 'codex-exec',
  title: 'Codex exec',
  client: 'codex',
  copyOf: 'codex',

  recognises: ({ type, item }) =>
    type === 'thread.started' || ((type === 'item.started' || type === 'item.completed') && isObject(item)),

  read(record, listener) {
    if (record.type === 'thread.started') listener.enter({ id: asString(record.thread_id) });
    const item = asObject(record.item);
    const completed = record.type === 'item.completed';
    if (completed && item.text) listener.note(textOf(item.text));
    if (item.type !== 'mcp_tool_call' || typeof item.server !== 'string' || typeof item.tool !== 'string')
      return;
    listener.call({
      id: asString(item.id),
      name: nameOfItem(item.server, item.tool),
      ...argsOf(item.arguments),
      ending: completed ? endingOfItem(item) : undefined,
      continues: record.type !== 'item.started',
    });
  },
};
