import { homedir } from 'node:os';
import { join } from 'node:path';
import { asObject, asString, isObject, type JsonObject } from '../../record/json.ts';
import { rpcError } from '../../record/result.ts';
import type { Ending, Format } from '../format.ts';
import { realId } from '../ids.ts';
import { timeOf } from '../time.ts';
import { argsOf, failure, resultOf, textOf } from './content.ts';

const EVENT = /^(?:session\.start|user\.message|tool\.execution_start)$/;

function endingOf({ success, result, error }: JsonObject): Ending {
  if (success !== false) return { result: resultOf(isObject(result) ? result.content : result) };
  if (asObject(error).code === 'rejected') return { outcome: 'rejected' };
  return failure(rpcError(error), { rejected: /^The user rejected/ });
}

export const copilotCli: Format = {
  id: 'copilot-cli',
  title: 'Copilot CLI',
  client: 'copilot-cli',
  places: () => [
    {
      folder: join(process.env.COPILOT_HOME || join(homedir(), '.copilot'), 'session-state'),
      pattern: /^\/(?:[^/]+\/events|[^/]+)\.jsonl$/,
    },
  ],

  recognises: ({ type, data }) => EVENT.test(asString(type) ?? '') && isObject(data),

  read(event, listener) {
    const data = asObject(event.data);
    const id = asString(data.toolCallId);
    if (event.type === 'session.start') {
      const project = asString(asObject(data.context).cwd);
      listener.enter({ id: asString(data.sessionId), project, began: timeOf(event.timestamp) });
    } else if (event.type === 'user.message' && !event.agentId) listener.prompt(textOf(data.content));
    else if (event.type === 'tool.execution_complete') {
      listener.end(id, () => ({ ...endingOf(data), time: timeOf(event.timestamp) }));
    } else if (event.type === 'tool.execution_start' && typeof data.mcpServerName === 'string') {
      listener.call({
        id,
        key: realId(event.id),
        name: {
          exposed: asString(data.toolName),
          server: data.mcpServerName,
          tool: asString(data.mcpToolName),
        },
        ...argsOf(data.arguments),
        time: timeOf(event.timestamp),
      });
    }
  },
};
