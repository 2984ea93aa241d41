// Cline's sessions: `ID/ID.messages.json`, and those of its subagents beside it.
import { basename, dirname, join } from 'node:path';
import { asObject, asString, type JsonObject } from '../../../base/json.ts';
import { clineDataFolder } from '../../../model/clients/cline.ts';
import { toolResult } from '../../../model/result.ts';
import type { CallEnding, TranscriptFormat } from '../format.ts';
import { failure, objectsIn, parseIfJson, resultOf, textOf } from './content.ts';
import { readSideFile } from './side-file.ts';
import { parseTime } from './time.ts';

const REFUSALS = [
  String.raw`^Tool \S+ (?:is disabled by policy|was blocked by a runtime hook)`,
  String.raw`^Tool call \S+ was rejected before execution: (?!AI_NoSuchToolError)`,
  '^This tool call was rejected',
  '-- NOT a tool or system failure',
];
const WORDING = {
  rejected: new RegExp(REFUSALS.join('|')),
  noSuchTool: /^Unknown tool: |^Tool call \S+ was rejected before execution: AI_NoSuchToolError/,
};
// A name that was cut to the limit may have lost the `__` between its server and its tool.
const CUT_NAME = /^.{55}_[\da-f]{8}$/;

/** A result is the server's whole answer as JSON text, or else `{"error": …}` from Cline itself. */
function endingOf({ content, is_error }: JsonObject): CallEnding {
  const body = parseIfJson(content);
  if (Array.isArray(asObject(body).content)) return { result: toolResult(body) };
  if (is_error !== true) return { result: resultOf(content) };
  return failure(resultOf(asObject(body).error ?? content), WORDING);
}

/** Cline tags what the user typed. Its own notices to the model start with another tag or with `[SYSTEM]`. */
function requestIn(text: string): string {
  const tag = /<user_(?:input|command)\b[^<>]{0,200}>/.exec(text);
  if (!tag) return /^\s*(?:<|\[SYSTEM\])/.test(text) ? '' : text;
  return text.slice(tag.index + tag[0].length).split(/<\/user_(?:input|command)>/, 1)[0] ?? '';
}

export const cline: TranscriptFormat = {
  id: 'cline',
  title: 'Cline',
  client: 'cline',
  wasReadAsApi: true,
  locations: (machine) => [
    {
      path: machine.env.CLINE_SESSION_DATA_DIR || join(clineDataFolder(machine), 'sessions'),
      pattern: /\.messages\.json$/,
    },
  ],

  readSurroundings(file) {
    const folder = dirname(file);
    const { session_id, cwd, started_at } = asObject(readSideFile(join(folder, `${basename(folder)}.json`)));
    return { id: asString(session_id), project: asString(cwd), began: parseTime(started_at) };
  },

  recognises: ({ version, updated_at, sessionId, messages }) =>
    typeof version === 'number' && Boolean(updated_at ?? sessionId) && Array.isArray(messages),

  read(record, listener) {
    if (record.messages) {
      const thread = asString(record.sessionId);
      const subagent = (record.agent ?? 'lead') !== 'lead';
      listener.enter({ id: (subagent && listener.conversation.id) || thread, thread, subagent });
      return;
    }
    const [time, text, blocks] = [parseTime(record.ts), textOf(record.content), objectsIn(record.content)];
    if (record.role === 'assistant') listener.note(text);
    else if (!blocks.some(({ type }) => type === 'tool_result'))
      listener.prompt(requestIn(text), { raw: text });
    for (const block of blocks) {
      if (block.type === 'tool_use' && typeof block.name === 'string') {
        const name = { exposed: block.name, isMcp: block.name.includes('__') || CUT_NAME.test(block.name) };
        listener.call({ id: asString(block.id), name, args: block.input, time });
      } else if (block.type === 'tool_result') {
        listener.end(asString(block.tool_use_id), () => ({ ...endingOf(block), time }));
      }
    }
  },
};
