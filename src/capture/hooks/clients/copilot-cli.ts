// Copilot CLI's payloads do not name their event, so their fields tell it. Only `preMcpToolCall` has the server and
// the call's id, and only `preToolUse` can stop the call.
import { join } from 'node:path';
import { asObject, asString, type JsonObject } from '../../../base/json.ts';
import { currentMachine } from '../../../configs/discover.ts';
import { copilotFolder, copilotCli as profile } from '../../../model/clients/copilot-cli.ts';
import type { CallEnding } from '../../transcripts/format.ts';
import { argsOf, failure, resultOf } from '../../transcripts/formats/content.ts';
import { copilotCli as format, WORDING } from '../../transcripts/formats/copilot-cli.ts';
import type { HookAdapter } from '../adapter.ts';

const BUILT_IN_SERVERS = ['github-mcp-server'];
// It puts words of its own in place of a large result, which it saves to a file.
const SET_ASIDE = /^Output too large to read at once \(([\d.]+) ([KM])B\)/;

function endingOf({ toolResult, error }: JsonObject): CallEnding | undefined {
  if (error !== undefined) return failure(resultOf(error), WORDING);
  if (toolResult === undefined) return undefined;
  const { resultType, textResultForLlm } = asObject(toolResult);
  if (resultType === 'denied' || resultType === 'rejected') return { outcome: 'rejected' };
  const result = resultOf(textResultForLlm);
  if (resultType !== 'success') return failure(result, WORDING);
  const [, size, unit] = SET_ASIDE.exec(result.text) ?? [];
  return size
    ? { outcome: 'ok', bytes: Math.round(Number(size) * 1024 ** (unit === 'M' ? 2 : 1)) }
    : { result };
}

export const copilotCli: HookAdapter = {
  client: 'copilot-cli',
  format,

  read(payload) {
    const [tool, server, thread] = [payload.toolName, payload.serverName, payload.sessionId].map(asString);
    if (!tool || !thread) return undefined;
    const conversation = asString(payload.parentAgentId) ?? thread;
    const call = {
      conversation,
      project: asString(payload.cwd),
      transcript: join(copilotFolder(currentMachine()), 'session-state', conversation, 'events.jsonl'),
      args: argsOf(payload.toolArgs ?? payload.arguments).args,
    };
    if (server) {
      const name = { exposed: profile.naming.toolName({ name: server }, tool), server, tool };
      return { ...call, phase: 'sending', id: asString(payload.toolCallId), name };
    }
    // An MCP tool is SERVER-TOOL, and none of its own tools has a hyphen.
    if (!tool.includes('-') || payload.toolArgs === undefined) return undefined;
    const ending = endingOf(payload);
    // With only one hyphen, the name shows where its server ends.
    const servers = [...BUILT_IN_SERVERS, ...(/^[^-]+(?=-[^-]+$)/.exec(tool) ?? [])];
    return {
      ...call,
      phase: ending ? 'after' : 'before',
      name: { exposed: tool, isMcp: true },
      servers,
      ending,
    };
  },

  answer: ({ action, sentence }) => ({
    permissionDecision: action === 'ask' ? 'ask' : 'deny',
    permissionDecisionReason: sentence,
  }),
};
