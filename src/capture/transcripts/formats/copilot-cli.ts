import { join } from 'node:path';
import { asObject, asString, isObject, type JsonObject } from '../../../base/json.ts';
import { copilotFolder } from '../../../model/clients/copilot-cli.ts';
import { rpcError } from '../../../model/result.ts';
import type { CallEnding, TranscriptFormat } from '../format.ts';
import { realId } from '../ids.ts';
import { argsOf, failure, resultOf, textOf } from './content.ts';
import { parseTime } from './time.ts';

const EVENT = /^(?:session\.start|user\.message|tool\.execution_start)$/;
export const WORDING = { rejected: /^The user rejected/, noSuchTool: /^Tool '[^']*' does not exist/ };

function endingOf({ success, result, error }: JsonObject): CallEnding {
  if (success !== false) return { result: resultOf(isObject(result) ? result.content : result) };
  const { code } = asObject(error);
  return code === 'rejected' || code === 'denied'
    ? { outcome: 'rejected' }
    : failure(rpcError(error), WORDING);
}

export const copilotCli: TranscriptFormat = {
  id: 'copilot-cli',
  title: 'Copilot CLI',
  client: 'copilot-cli',
  locations: (machine) => [
    {
      path: join(copilotFolder(machine), 'session-state'),
      pattern: /^\/(?:[^/]+\/events|[^/]+)\.jsonl$/,
    },
  ],

  recognises: ({ type, data }) => EVENT.test(asString(type) ?? '') && isObject(data),

  read(event, listener) {
    const data = asObject(event.data);
    const id = asString(data.toolCallId);
    if (event.type === 'session.start') {
      const project = asString(asObject(data.context).cwd);
      listener.enter({ id: asString(data.sessionId), project, began: parseTime(event.timestamp) });
    } else if (event.type === 'user.message' && !event.agentId) listener.prompt(textOf(data.content));
    else if (event.type === 'tool.execution_complete') {
      // The model meant an MCP tool, even if no server of that name is known.
      if (WORDING.noSuchTool.test(rpcError(data.error).text)) listener.rename(id, { isMcp: true });
      listener.end(id, () => ({ ...endingOf(data), time: parseTime(event.timestamp) }));
    } else if (event.type === 'tool.execution_start') {
      const server = asString(data.mcpServerName);
      // A tool that does not exist has no server, and only the hyphen in SERVER-TOOL tells it from a built-in.
      if (!server && !textOf(data.toolName).includes('-')) return;
      listener.call({
        id,
        key: realId(event.id),
        name: {
          exposed: asString(data.toolName),
          server,
          tool: asString(data.mcpToolName),
        },
        ...argsOf(data.arguments),
        time: parseTime(event.timestamp),
      });
    }
  },
};
