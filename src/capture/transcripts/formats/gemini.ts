import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { asObject, asString, type Json, type JsonObject } from '../../../base/json.ts';
import { geminiFolder } from '../../../model/clients/gemini.ts';
import type { CallEnding, Listener, RawToolName, TranscriptFormat } from '../format.ts';
import { realId } from '../ids.ts';
import { MAX_PATH_LENGTH } from '../read-state.ts';
import { failure, objectsIn, parseIfJson, resultOf, textOf, type Wording } from './content.ts';
import { parseTime } from './time.ts';

const DISPLAY_NAME = /^(\S+) \((.+) MCP Server\)$/;
export const WORDING = {
  rejected:
    /^(?:Tool execution (?:denied by policy|blocked: |for "[^"]*" (?:denied by policy|requires user confirmation))|Agent execution stopped by hook|Unauthorized tool call: |User rejected this operation)/,
  noSuchTool: /^Tool "[^"]*" not found/,
};
const REJECTED = /User (?:denied|did not allow|cancelled tool)/i;
const UNTRUSTED_TAG = /<untrusted_context(?: source="[\w-]*")?>\n|\n<\/untrusted_context>/g;
const REPORTED_ERROR = /^MCP tool '[^']*' reported tool error for function call: /;
const BEFORE_RESPONSE = '} with response: ';
const ATTACHED_FILES = '--- Content from referenced files ---';

function nameOf(call: JsonObject): RawToolName | undefined {
  const exposed = asString(call.name);
  const [, tool, server] = DISPLAY_NAME.exec(asString(call.displayName) ?? '') ?? [];
  if (server) return { exposed, server, tool };
  return exposed?.startsWith('mcp_') || exposed?.includes('__') ? { exposed } : undefined;
}

/** The server's own words. The client's sentence around them starts by quoting the call's arguments. */
function serverErrorIn(error: Json): Json {
  const text = textOf(error);
  if (!REPORTED_ERROR.test(text)) return error;
  const [part] = objectsIn(parseIfJson(text.slice(text.indexOf(BEFORE_RESPONSE) + BEFORE_RESPONSE.length)));
  const response = asObject(asObject(part?.functionResponse).response);
  return response.content ?? asObject(response.error).content ?? error;
}

/** How a call ended, from the `response` that the model was sent. Qwen Code is a fork, and sends the same. */
export function endingOfResponse({ output, error, content }: JsonObject, wording: Wording): CallEnding {
  if (error) {
    const told = serverErrorIn(error);
    return failure(resultOf(told), told === error ? wording : {});
  }
  const result = resultOf(output ?? content);
  return { result: { ...result, text: result.text.replace(UNTRUSTED_TAG, '') } };
}

function endingOf({ status, result }: JsonObject): CallEnding | undefined {
  const [first, ...more] = objectsIn(result);
  const response: JsonObject = {
    content: asString(result) ?? more,
    ...asObject(asObject(first?.functionResponse).response),
  };
  const error = response.error ?? response.output ?? response.content ?? '';
  if (status === 'cancelled') return { outcome: REJECTED.test(textOf(error)) ? 'rejected' : 'cancelled' };
  if (status === 'error') return endingOfResponse({ error: error || [] }, WORDING);
  if (status !== 'success') return undefined;
  return result ? endingOfResponse(response, WORDING) : { outcome: 'ok' };
}

function readMessage(message: JsonObject, listener: Listener): void {
  if (message.type === 'user') listener.prompt(textOf(message.content).split(ATTACHED_FILES, 1).join());
  // A subagent's call that was refused stays `scheduled`, and only the answer to the model tells its end.
  for (const { functionResponse } of objectsIn(message.content)) {
    const { id, response } = asObject(functionResponse);
    if (!response) continue;
    const time = parseTime(message.timestamp);
    listener.end(asString(id), () => ({ ...endingOfResponse(asObject(response), WORDING), time }));
  }
  for (const call of objectsIn(message.toolCalls)) {
    const name = nameOf(call);
    if (!name) continue;
    const id = asString(call.id);
    const ending = endingOf(call);
    // A call's own timestamp is when it ended. Its id usually holds the time when it was made.
    const ended = parseTime(call.timestamp);
    const times = [parseTime(/-(\d{13})-/.exec(id ?? '')?.[1]) ?? parseTime(message.timestamp), ended];
    listener.call({
      id,
      key: realId(id) && `${asString(message.id)} ${id}`,
      name,
      args: call.args,
      time: parseTime(Math.min(...times.filter((time) => time !== undefined))),
      ending: ending && { ...ending, time: ended },
    });
  }
}

function projectIn(marker: string): string | undefined {
  const stats = statSync(marker, { throwIfNoEntry: false });
  return stats?.isFile() && stats.size <= MAX_PATH_LENGTH ? readFileSync(marker, 'utf8').trim() : undefined;
}

export const gemini: TranscriptFormat = {
  id: 'gemini',
  title: 'Gemini CLI',
  client: 'gemini',
  locations: (machine) => [
    {
      path: join(geminiFolder(machine), 'tmp'),
      pattern: /\/chats\/.*\.jsonl?$/,
    },
  ],

  readSurroundings(file) {
    const [, folder, parent] = /^(.*)[/\\]chats[/\\](?:([^/\\]+)[/\\](?!session-))?[^/\\]+$/.exec(file) ?? [];
    return {
      id: parent,
      project: folder && projectIn(join(folder, '.project_root')),
      subagent: parent !== undefined,
    };
  },

  recognises: (record) =>
    record.type === 'gemini' ||
    (typeof record.sessionId === 'string' &&
      !record.type &&
      ('projectHash' in record || 'startTime' in record)),

  read(record, listener) {
    if (typeof record.sessionId === 'string') {
      const { id, subagent } = listener.conversation;
      const began = parseTime(record.startTime);
      listener.enter({ id: subagent ? id : record.sessionId, began });
    }
    // A rewind hides turns from the model, but their calls were made all the same.
    for (const message of [record, ...objectsIn(asObject(record.$set).messages)])
      readMessage(message, listener);
  },
};
