import { homedir } from 'node:os';
import { join } from 'node:path';
import { asObject, asString, type JsonObject } from '../../record/json.ts';
import { wordSet } from '../../record/words.ts';
import type { Ending, Format } from '../format.ts';
import { realId } from '../ids.ts';
import { timeOf } from '../time.ts';
import { failure, objectsIn, resultOf, textOf } from './content.ts';

const WORDING = { rejected: /rejected permission/ };
// An MCP tool is always SERVER_TOOL, so only these built-in names could be mistaken for one.
const BUILT_IN = wordSet(`
  apply_patch plan_enter plan_exit lsp_diagnostics lsp_hover
  list_mcp_resources list_mcp_resource_templates read_mcp_resource`);

function endingOf({ status, output, error, time }: JsonObject): Ending | undefined {
  if (status !== 'completed' && status !== 'error') return undefined;
  const ending = status === 'error' ? failure(resultOf(error), WORDING) : { result: resultOf(output) };
  return { ...ending, time: timeOf(asObject(time).end) };
}

/** Reads `opencode export`. The database's rows are given the same shape. */
export const opencode: Format = {
  id: 'opencode',
  title: 'OpenCode',
  client: 'opencode',
  unmarked: true,
  places: () => [
    {
      folder: join(process.env.XDG_DATA_HOME || join(homedir(), '.local', 'share'), 'opencode'),
      pattern: /^\/opencode[^/]*\.db$/,
    },
  ],

  recognises: ({ info, messages }) => typeof asObject(info).id === 'string' && Array.isArray(messages),

  read(record, listener) {
    const info = asObject(record.info);
    const created = timeOf(asObject(info.time).created);
    if (record.messages) {
      const [thread, parent] = [asString(info.id), asString(info.parentID)];
      const project = asString(info.directory);
      listener.enter({
        id: parent ?? thread,
        thread,
        project,
        began: created,
        subagent: parent !== undefined,
      });
    }
    const parts = objectsIn(record.parts);
    if (info.role === 'user')
      listener.prompt(textOf(parts.filter((part) => part.type === 'text' && !part.synthetic)));
    for (const part of parts) {
      const exposed = asString(part.tool);
      if (part.type !== 'tool' || !exposed?.includes('_') || BUILT_IN.has(exposed)) continue;
      const state = asObject(part.state);
      // The model is still writing a pending call's arguments.
      if (state.status === 'pending' || state.status === 'streaming') continue;
      listener.call({
        id: asString(part.callID),
        key: realId(part.id),
        name: { exposed },
        args: state.input,
        time: timeOf(asObject(state.time).start) ?? created,
        ending: endingOf(state),
      });
    }
  },
};
