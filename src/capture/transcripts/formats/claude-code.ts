import { join } from 'node:path';
import { asArray, asObject, asString, isObject, type Json, type JsonObject } from '../../../base/json.ts';
import { claudeFolder } from '../../../model/clients/claude-code.ts';
import { desktopFolders } from '../../../model/clients/folders.ts';
import type { CallEnding, ListedTool, Listener, TranscriptFormat } from '../format.ts';
import { realId } from '../ids.ts';
import { betweenTags, failure, NO_OUTPUT, objectsIn, resultOf, textOf, withoutTagged } from './content.ts';
import { parseTime } from './time.ts';

// Only versions that give no reason in a field are known by their words.
const REFUSALS = [
  "The user doesn't want to (?:proceed|take this action)",
  'Claude requested permissions to use ',
  String.raw`Permission to use mcp__\S+ has been (?:auto-)?denied`,
  'Permission for this (?:action|tool use) (?:was|has been) denied',
  String.raw`PreToolUse:\S+ hook (?:blocking )?error`,
  String.raw`Hook PreToolUse:\S+ denied`,
];
const WORDING = {
  rejected: new RegExp(`^(?:<tool_use_error>)?(?:Error: )?(?:${REFUSALS.join('|')})`),
  noSuchTool: /No such tool available/,
};
// Claude Code puts words of its own in place of a large result, which it saves to a file.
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
const COWORK = 'local-agent-mode-sessions';

const listed = (names: Json[]): ListedTool[] =>
  names.flatMap((name) => (asString(name)?.startsWith('mcp_') ? { name: { exposed: String(name) } } : []));

/**
 * A slash command as the user typed it, if it asks the model for something. One that Claude Code runs itself,
 * such as `/context` or `/model opus`, has its name before its message and no sentence after it.
 */
function commandIn(whole: string): string {
  const [name, args] = ['command-name', 'command-args'].map((tag) => betweenTags(whole, tag)?.trim() ?? '');
  const isForModel = whole.trimStart().startsWith('<command-message>') || /\s/.test(args ?? '');
  return isForModel ? `${name} ${args}`.trim() : '';
}

function readRequest(content: Json | undefined, listener: Listener): void {
  const whole = textOf(content);
  const raw = withoutTagged(whole, ADDED_BY_CLIENT).trim();
  if (!NOT_A_REQUEST.test(raw))
    listener.prompt(raw.startsWith('<command-name>') ? commandIn(whole) : raw, { raw });
}

/** Why Claude Code did not run a call. A session and the headless output name the same fields differently. */
function refusalOf(record: JsonObject, block: JsonObject): CallEnding | undefined {
  const meta = objectsIn(record.tool_result_meta).find(({ id }) => id === block.tool_use_id);
  const kind = record.toolDenialKind ?? meta?.non_execution_kind;
  const { decision } = asObject(record.permissionDecision ?? meta?.permission_decision);
  if (kind === 'cancelled' || kind === 'interrupted') return { outcome: 'cancelled' };
  return kind || decision === 'reject' ? { outcome: 'rejected' } : undefined;
}

export const endingOfError = (content: Json | undefined) => failure(resultOf(content), WORDING);

export function endingOfContent(content: Json | undefined): CallEnding {
  const result = resultOf(content);
  if (NO_OUTPUT.test(result.text)) return { result: resultOf('') };
  const [, characters, size, unit] = SET_ASIDE.exec(result.text) ?? [];
  const bytes = Number(characters?.replaceAll(',', '') ?? Number(size) * 1024 ** (unit === 'M' ? 2 : 1));
  return bytes ? { outcome: 'ok', bytes: Math.round(bytes) } : { result };
}

function endingOf(record: JsonObject, block: JsonObject): CallEnding {
  if (block.is_error !== true) return endingOfContent(block.content);
  return refusalOf(record, block) ?? endingOfError(block.content);
}

function readBlocks(record: JsonObject, listener: Listener): void {
  for (const block of objectsIn(asObject(record.message).content)) {
    if (block.type === 'tool_use' && typeof block.name === 'string') {
      const key = realId(block.id);
      // Where ids are blanked, results pair up by order, so built-in calls have to keep their turn.
      if (key && !block.name.startsWith('mcp_')) continue;
      const time = parseTime(record.timestamp);
      listener.call({ id: asString(block.id), key, name: { exposed: block.name }, args: block.input, time });
    } else if (block.type === 'tool_result') {
      listener.end(asString(block.tool_use_id), () => ({
        ...endingOf(record, block),
        time: parseTime(record.timestamp),
      }));
      listener.toolList(listed(objectsIn(block.content).map((part) => part.tool_name ?? null)), 'some');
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

export const claudeCode: TranscriptFormat = {
  id: 'claude-code',
  title: 'Claude Code',
  client: 'claude-code',
  marks: ['mcp_'],
  resultMark: '"type":"tool_result"',
  locations: (machine) => [
    {
      path: join(claudeFolder(machine), 'projects'),
      pattern: /\.jsonl$/,
    },
    ...desktopFolders(machine).map((folder) => ({
      title: 'Claude Desktop (Cowork)',
      path: join(folder, COWORK),
      pattern: /\/\.claude\/projects\/.*\.jsonl$/,
    })),
  ],

  // Cowork runs Claude Code on Claude Desktop's servers, which know Claude Desktop as their client.
  readSurroundings: (file) => (file.split(/[/\\]/).includes(COWORK) ? { client: 'claude-desktop' } : {}),

  recognises: ({ type, subtype, message, tools, toolUseID }) =>
    ((type === 'user' || type === 'assistant') && 'content' in asObject(message)) ||
    (type === 'system' && subtype === 'init' && Array.isArray(tools)) ||
    (type === 'progress' && typeof toolUseID === 'string'),

  // Other clients have lines with a type and a session too, so these count only where no line is a message.
  resembles: ({ type, sessionId, session_id }) =>
    typeof type === 'string' &&
    (BOOKKEEPING.includes(type) ||
      (Boolean(sessionId ?? session_id) && !/tool|call|message|user/i.test(type))),

  read(record, listener) {
    const id = asString(record.sessionId ?? record.session_id);
    const project = asString(record.cwd);
    if ((id && id !== listener.conversation.id) || (project && !listener.conversation.project)) {
      listener.enter({ id, project, began: parseTime(record.timestamp) });
    }
    if (record.type === 'user' && isFromUser(record)) readRequest(asObject(record.message).content, listener);
    else if (record.type === 'user' || record.type === 'assistant') readBlocks(record, listener);
    else if (record.type === 'progress') readProgress(record, listener);
    else if (record.subtype === 'init' && Array.isArray(record.tools)) {
      // A server that is still starting has listed nothing yet.
      const starting = objectsIn(record.mcp_servers).some(({ status }) => status === 'pending');
      listener.toolList(listed(record.tools), starting ? 'tools' : 'all');
    } else if (record.type === 'attachment') {
      const { type, addedNames, prompt, commandMode = 'prompt' } = asObject(record.attachment);
      if (type === 'deferred_tools_delta') listener.toolList(listed(asArray(addedNames)), 'servers');
      if (type === 'queued_command' && commandMode === 'prompt' && isFromUser(record))
        readRequest(prompt, listener);
    }
  },
};
