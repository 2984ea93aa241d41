import { homedir } from 'node:os';
import { join } from 'node:path';
import { asArray, asObject, asString, isObject, type Json, type JsonObject } from '../../record/json.ts';
import type { Ending, Format, Listed, Listener } from '../format.ts';
import { realId } from '../ids.ts';
import { timeOf } from '../time.ts';
import { failure, objectsIn, resultOf, textOf, withoutTagged } from './content.ts';

const WORDING = {
  rejected: /^(?:<tool_use_error>)?(?:Error: )?The user doesn't want to (?:proceed|take this action)/,
  noSuchTool: /No such tool available/,
};
// Claude Code puts words of its own in place of an empty result, and of a large one that it saves to a file.
const NO_OUTPUT = /^\(\S+ completed with no output\)$/;
const SET_ASIDE =
  /^(?:Error: result \(([\d,]+) characters[^)]*\) exceeds maximum|<persisted-output>\s*Output too large \(([\d.]+) ?([KM])B)/;
const ADDED_BY_CLIENT = [
  'ide_opened_file',
  'ide_selection',
  'system-reminder',
  'system_instruction',
  'command-message',
  'task-notification',
];
const NOT_A_REQUEST = /^(?:\[Request interrupted|<local-command-|<bash-(?:input|stdout|stderr)>)/;
const BOOKKEEPING = ['summary', 'file-history-snapshot', 'queue-operation'];

const listed = (names: Json[]): Listed[] =>
  names.flatMap((name) => (asString(name)?.startsWith('mcp_') ? { name: { exposed: String(name) } } : []));

function readRequest(content: Json | undefined, listener: Listener): void {
  const text = withoutTagged(textOf(content), ADDED_BY_CLIENT).trim();
  if (!NOT_A_REQUEST.test(text)) listener.prompt(text);
}

function endingOf(block: JsonObject): Ending {
  const result = resultOf(block.content);
  if (block.is_error === true) return failure(result, WORDING);
  if (NO_OUTPUT.test(result.text)) return { result: resultOf('') };
  const [, characters, size, unit] = SET_ASIDE.exec(result.text) ?? [];
  const bytes = Number(characters?.replaceAll(',', '') ?? Number(size) * 1024 ** (unit === 'M' ? 2 : 1));
  return bytes ? { outcome: 'ok', bytes: Math.round(bytes) } : { result };
}

function readBlocks(record: JsonObject, listener: Listener): void {
  for (const block of objectsIn(asObject(record.message).content)) {
    if (block.type === 'tool_use' && typeof block.name === 'string') {
      const key = realId(block.id);
      // Where ids are blanked, results pair up by order, so built-in calls have to keep their turn.
      if (key && !block.name.startsWith('mcp_')) continue;
      const time = timeOf(record.timestamp);
      listener.call({ id: asString(block.id), key, name: { exposed: block.name }, args: block.input, time });
    } else if (block.type === 'tool_result') {
      listener.end(asString(block.tool_use_id), () => ({
        ...endingOf(block),
        time: timeOf(record.timestamp),
      }));
      listener.inventory(listed(objectsIn(block.content).map((part) => part.tool_name ?? null)), 'some');
    }
  }
}

function isFromUser(record: JsonObject): boolean {
  if (record.isMeta || record.isSidechain || record.isCompactSummary || record.parent_tool_use_id)
    return false;
  return !objectsIn(asObject(record.message).content).some((block) => block.type === 'tool_result');
}

function readProgress(record: JsonObject, listener: Listener): void {
  const { type, serverName, toolName, message } = asObject(record.data);
  if (type === 'mcp_progress' && typeof serverName === 'string' && typeof toolName === 'string') {
    listener.rename(realId(record.toolUseID), { server: serverName, tool: toolName });
  } else if (isObject(message)) readBlocks({ timestamp: record.timestamp ?? null, ...message }, listener);
}

export const claudeCode: Format = {
  id: 'claude-code',
  title: 'Claude Code',
  client: 'claude-code',
  places: () => [
    {
      folder: join(process.env.CLAUDE_CONFIG_DIR || join(homedir(), '.claude'), 'projects'),
      pattern: /\.jsonl$/,
    },
  ],

  recognises: ({ type, subtype, message, sessionId, session_id }) =>
    (typeof type === 'string' && (BOOKKEEPING.includes(type) || typeof sessionId === 'string')) ||
    ((type === 'user' || type === 'assistant') && isObject(message)) ||
    (type === 'system' && (subtype === 'init' || typeof session_id === 'string')),

  read(record, listener) {
    const id = asString(record.sessionId ?? record.session_id);
    const project = asString(record.cwd);
    if ((id && id !== listener.setting.id) || (project && !listener.setting.project)) {
      listener.enter({ id, project, began: timeOf(record.timestamp) });
    }
    if (record.type === 'user' && isFromUser(record)) readRequest(asObject(record.message).content, listener);
    else if (record.type === 'user' || record.type === 'assistant') readBlocks(record, listener);
    else if (record.type === 'progress') readProgress(record, listener);
    else if (record.subtype === 'init' && Array.isArray(record.tools)) {
      // A server that is still starting has listed nothing yet.
      const starting = objectsIn(record.mcp_servers).some(({ status }) => status === 'pending');
      listener.inventory(listed(record.tools), starting ? 'tools' : 'all');
    } else if (record.type === 'attachment') {
      const { type, addedNames, prompt, commandMode = 'prompt' } = asObject(record.attachment);
      if (type === 'deferred_tools_delta') listener.inventory(listed(asArray(addedNames)), 'servers');
      if (type === 'queued_command' && commandMode === 'prompt' && isFromUser(record))
        readRequest(prompt, listener);
    }
  },
};
