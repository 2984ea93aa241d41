// VS Code's chat sessions: one JSON document, or a log of changes to it. Each change holds whole requests or
// whole parts of a response, so the log is read as it comes. That also keeps the calls of a turn that was undone.
import { dirname, join } from 'node:path';
import { asArray, asObject, asString, isObject, type Json, type JsonObject } from '../../../base/json.ts';
import { vscodeFolders } from '../../../model/clients/folders.ts';
import { safe } from '../../../model/clients/naming.ts';
import { SERVER_CHARACTERS } from '../../../model/clients/vscode.ts';
import type { CallEnding, Listener, RawToolName, TranscriptFormat } from '../format.ts';
import { realId } from '../ids.ts';
import { argsOf, objectsIn, pathOfUri, resultOf, textOf } from './content.ts';
import { readSideFile } from './side-file.ts';
import { parseTime } from './time.ts';

// The values of VS Code's ToolConfirmKind for which a tool does not run.
const [DENIED, SKIPPED] = [0, 5];
const ORIGIN = ' (MCP Server)';

const plainText = (message: Json | undefined) => textOf(asObject(message).value ?? message);

/** A tool's id is `mcp_`, its server's shortened name, a number if that name was taken, `_` and the tool's name. */
function toolInId(id: string, serverNames: string[]): string | undefined {
  for (const name of serverNames) {
    const short = safe(name.toLowerCase().replace(/[^a-z\d_.-]+/g, '_')).slice(0, SERVER_CHARACTERS);
    // The number takes the place of the name's last characters where there is no room for it.
    const numbered = `${short.slice(0, SERVER_CHARACTERS - 1)}\\d+`;
    const tool = new RegExp(`^mcp_(?:${short}|${numbered})_(.+)`).exec(id)?.[1];
    if (tool) return tool;
  }
  return undefined;
}

function nameOf({ toolId, source, originMessage, invocationMessage }: JsonObject): RawToolName | undefined {
  const exposed = textOf(toolId);
  const { type, label, serverLabel } = asObject(source);
  const origin = plainText(originMessage);
  const named = origin.endsWith(ORIGIN) ? origin.slice(0, -ORIGIN.length) : undefined;
  const server = (type === 'mcp' && asString(label)) || named;
  if (!server) return !type && exposed.startsWith('mcp_') ? { exposed } : undefined;
  // "Running `get.item`" has the tool's true name, unless the tool has a title.
  const quoted = plainText(invocationMessage).split('`')[1];
  const isName = quoted && exposed.endsWith(`_${safe(quoted)}`);
  const inId = toolInId(exposed, [textOf(serverLabel) || server, server]);
  return { exposed, server, tool: isName && (!inId || inId === safe(quoted)) ? quoted : inId };
}

function endingOf({ isConfirmed, resultDetails }: JsonObject): CallEnding | undefined {
  if (isObject(resultDetails)) {
    const blocks = objectsIn(resultDetails.output).map(
      (part): Json => (part.value === undefined ? part : { [part.isText ? 'text' : 'data']: part.value }),
    );
    const content = asString(resultDetails.output) ?? blocks;
    return { result: resultOf(content, resultDetails.isError === true) };
  }
  const { type } = asObject(isConfirmed);
  return isConfirmed === false || type === DENIED || type === SKIPPED ? { outcome: 'rejected' } : undefined;
}

function readPart(part: JsonObject, listener: Listener): void {
  const name = part.kind === 'toolInvocationSerialized' && nameOf(part);
  if (!name) return;
  const input = asObject(part.toolSpecificData).rawInput ?? asObject(part.resultDetails).input;
  const ending = endingOf(part);
  // The model is still writing the arguments.
  if (input === undefined && !ending && !part.isConfirmed) return;
  const id = asString(part.toolCallId);
  const args = input === undefined ? { argsLost: true } : argsOf(input);
  listener.call({ id, key: realId(id), name, ...args, ending, continues: true });
}

/** Takes a session, a request or a part of a response, and all that it holds. */
function readValue(value: JsonObject, listener: Listener): void {
  if (value.requests) listener.enter({ id: asString(value.sessionId), began: parseTime(value.creationDate) });
  if (value.message && (value.requestId || value.response))
    listener.prompt(textOf(asObject(value.message).text ?? value.message), {
      time: parseTime(value.timestamp),
    });
  readPart(value, listener);
  for (const inner of objectsIn(value.requests ?? value.response)) readValue(inner, listener);
}

const isSession = ({ requests, responderUsername, sessionId, creationDate }: JsonObject) =>
  Array.isArray(requests) && (typeof responderUsername === 'string' || Boolean(sessionId && creationDate));

export const vscode: TranscriptFormat = {
  id: 'vscode',
  title: 'VS Code',
  client: 'vscode',
  locations: (machine) =>
    vscodeFolders(machine).flatMap((user) => [
      { path: join(user, 'workspaceStorage'), pattern: /\/chatSessions\/[^/]+\.jsonl?$/, depth: 3 },
      { path: join(user, 'globalStorage', 'emptyWindowChatSessions'), pattern: /\.jsonl?$/ },
    ]),

  readSurroundings(file) {
    const { folder } = asObject(readSideFile(join(dirname(dirname(file)), 'workspace.json')));
    return { project: pathOfUri(textOf(folder)) };
  },

  recognises: (record) => isSession(record.kind === 0 ? asObject(record.v) : record),

  read(record, listener) {
    if (typeof record.kind !== 'number') return readValue(record, listener);
    // A request that waits in the queue has not been sent yet.
    if (record.kind !== 0 && asArray(record.k)[0] !== 'requests') return;
    for (const value of objectsIn([record.v ?? null].flat())) readValue(value, listener);
  },
};
