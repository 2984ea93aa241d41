import { readFileSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { asObject, asString, type JsonObject } from '../../record/json.ts';
import type { Ending, Format, Listener, Spelling } from '../format.ts';
import { realId } from '../ids.ts';
import { MAX_PATH_LENGTH } from '../position.ts';
import { timeOf } from '../time.ts';
import { failure, objectsIn, resultOf, textOf } from './content.ts';

const DISPLAY_NAME = /^(\S+) \((.+) MCP Server\)$/;
const WORDING = { noSuchTool: /^Tool "[^"]*" not found/ };
const REJECTED = /User (?:denied|did not allow|cancelled tool)/i;
const ATTACHED_FILES = '--- Content from referenced files ---';

function nameOf(call: JsonObject): Spelling | undefined {
  const exposed = asString(call.name);
  const [, tool, server] = DISPLAY_NAME.exec(asString(call.displayName) ?? '') ?? [];
  if (server) return { exposed, server, tool };
  return exposed?.startsWith('mcp_') || exposed?.includes('__') ? { exposed } : undefined;
}

function endingOf(call: JsonObject): Ending | undefined {
  const [first, ...more] = objectsIn(call.result);
  const { output, error, content } = asObject(asObject(first?.functionResponse).response);
  const result = resultOf(error ?? output ?? content ?? asString(call.result) ?? more);
  if (call.status === 'cancelled') return { outcome: REJECTED.test(result.text) ? 'rejected' : 'cancelled' };
  if (call.status === 'error') return failure(result, WORDING);
  if (call.status !== 'success') return undefined;
  return call.result ? { result: { ...result, flagged: Boolean(error) } } : { outcome: 'ok' };
}

function readMessage(message: JsonObject, listener: Listener): void {
  if (message.type === 'user') listener.prompt(textOf(message.content).split(ATTACHED_FILES, 1).join());
  for (const call of objectsIn(message.toolCalls)) {
    const name = nameOf(call);
    if (!name) continue;
    const id = asString(call.id);
    const ending = endingOf(call);
    // A call's own timestamp is when it ended. Its id usually holds the time when it was made.
    const ended = timeOf(call.timestamp);
    const times = [timeOf(/-(\d{13})-/.exec(id ?? '')?.[1]) ?? timeOf(message.timestamp), ended];
    listener.call({
      id,
      key: realId(id) && `${asString(message.id)} ${id}`,
      name,
      args: call.args,
      time: timeOf(Math.min(...times.filter((time) => time !== undefined))),
      ending: ending && { ...ending, time: ended },
    });
  }
}

function projectIn(marker: string): string | undefined {
  const stats = statSync(marker, { throwIfNoEntry: false });
  return stats?.isFile() && stats.size <= MAX_PATH_LENGTH ? readFileSync(marker, 'utf8').trim() : undefined;
}

export const gemini: Format = {
  id: 'gemini',
  title: 'Gemini CLI',
  client: 'gemini',
  places: () => [
    {
      folder: join(process.env.GEMINI_CLI_HOME || homedir(), '.gemini', 'tmp'),
      pattern: /\/chats\/.*\.jsonl?$/,
    },
  ],

  settingOf(file) {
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
      const { id, subagent } = listener.setting;
      const began = timeOf(record.startTime);
      listener.enter({ id: subagent ? id : record.sessionId, began });
    }
    // A rewind hides turns from the model, but their calls were made all the same.
    for (const message of [record, ...objectsIn(asObject(record.$set).messages)])
      readMessage(message, listener);
  },
};
