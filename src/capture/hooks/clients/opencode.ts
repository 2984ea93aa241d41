// The payloads come from our own plugin, which is in model/clients/opencode-plugin.ts.
import { join } from 'node:path';
import { asArray, asString, type JsonObject } from '../../../base/json.ts';
import { currentMachine } from '../../../configs/discover.ts';
import { toolResult } from '../../../model/result.ts';
import type { CallEnding } from '../../transcripts/format.ts';
import { failure, resultOf } from '../../transcripts/formats/content.ts';
import { dataFolder, WORDING } from '../../transcripts/formats/opencode.ts';
import type { HookAdapter } from '../adapter.ts';

const endingOf = ({ result, error }: JsonObject): CallEnding =>
  error === undefined ? { result: toolResult(result) } : failure(resultOf(error), WORDING);

export const opencode: HookAdapter = {
  client: 'opencode',

  read(payload) {
    const { phase } = payload;
    if (phase !== 'before' && phase !== 'after') return undefined;
    return {
      phase,
      conversation: asString(payload.parentID ?? payload.sessionID),
      thread: asString(payload.sessionID),
      project: asString(payload.directory),
      transcript: join(dataFolder(currentMachine()), 'opencode.db'),
      id: asString(payload.callID),
      // Only a server's key at the start of the name tells an MCP tool from one of the user's own.
      name: { exposed: asString(payload.tool) },
      servers: asArray(payload.servers).flatMap((server) => asString(server) ?? []),
      args: payload.args,
      request: asString(payload.request),
      ending: phase === 'after' ? endingOf(payload) : undefined,
    };
  },

  answer: ({ sentence }) => ({ refusal: sentence }),
};
