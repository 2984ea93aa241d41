import { join } from 'node:path';
import { asObject, asString, type JsonObject } from '../../../base/json.ts';
import { wordSet } from '../../../base/words.ts';
import type { Machine } from '../../../model/clients/client.ts';
import type { CallEnding, TranscriptCall, TranscriptFormat } from '../format.ts';
import { realId } from '../ids.ts';
import { failure, objectsIn, resultOf, textOf } from './content.ts';
import { parseTime } from './time.ts';

export const WORDING = {
  // A plugin refuses a call by throwing, which is stored just like a server's error, so only its words can tell.
  rejected:
    /rejected permission|^The user has specified a rule which prevents|^(?:[Dd]enied|[Bb]locked|[Rr]efused) by (?:\S+ ){0,2}(?:hook|plugin)\b/,
  cancelled: /^Tool execution aborted/,
  noSuchTool: /^Model tried to call unavailable tool/,
};
// An MCP tool is always SERVER_TOOL, so only these built-in names could be mistaken for one.
const BUILT_IN = wordSet(`
  apply_patch plan_enter plan_exit lsp_diagnostics lsp_hover
  list_mcp_resources list_mcp_resource_templates read_mcp_resource`);

function endingOf({ status, output, error, time }: JsonObject): CallEnding | undefined {
  if (status !== 'completed' && status !== 'error') return undefined;
  const ending = status === 'error' ? failure(resultOf(error), WORDING) : { result: resultOf(output) };
  return { ...ending, time: parseTime(asObject(time).end) };
}

/** The calls that a script made inside the `execute` tool. Each is known only to lie within the script's time. */
function callsInScript(script: TranscriptCall, { metadata, time }: JsonObject): TranscriptCall[] {
  return objectsIn(asObject(metadata).toolCalls).flatMap(
    ({ tool, status, input = {} }, index): TranscriptCall[] => {
      // Names that start with `$` are the script's own helpers.
      const [exposed, server, name] = /^([^$.][^.]*)\.(.+)/.exec(textOf(tool)) ?? [];
      if (!server) return [];
      const [id, key] = [script.id, script.key].map((outer) => outer && `${outer}/${index + 1}`);
      const outcome = status === 'completed' ? 'ok' : status === 'error' ? 'error' : undefined;
      const ending = outcome && ({ outcome, time: parseTime(asObject(time).end) } as const);
      return [{ id, key, name: { exposed, server, tool: name }, args: input, time: script.time, ending }];
    },
  );
}

function callsIn(part: JsonObject, created: number | undefined): TranscriptCall[] {
  const state = asObject(part.state);
  // The model is still writing a pending call's arguments.
  if (part.type !== 'tool' || state.status === 'pending' || state.status === 'streaming') return [];
  // A call that OpenCode cannot make is stored as a call to `invalid`, with its name and without its arguments.
  const invalid = part.tool === 'invalid' ? asObject(state.input) : undefined;
  const exposed = textOf(invalid?.tool ?? part.tool);
  const time = parseTime(asObject(state.time).start) ?? created;
  const call = { id: asString(part.callID), key: realId(part.id), name: { exposed }, time };
  if (exposed === 'execute') return callsInScript(call, state);
  if (!exposed.includes('_') || BUILT_IN.has(exposed)) return [];
  if (!invalid) return [{ ...call, args: state.input, ending: endingOf(state) }];
  const ending = failure(resultOf(invalid.error), WORDING);
  return [{ ...call, name: { exposed, isMcp: true }, argsLost: true, ending }];
}

export const dataFolder = ({ home, env }: Machine) =>
  join(env.XDG_DATA_HOME || join(home, '.local', 'share'), 'opencode');

/** Reads `opencode export`. The database's rows are given the same shape. */
export const opencode: TranscriptFormat = {
  id: 'opencode',
  title: 'OpenCode',
  client: 'opencode',
  unmarked: true,
  locations: (machine) => [
    {
      path: dataFolder(machine),
      pattern: /^\/opencode[^/]*\.db$/,
    },
  ],

  recognises: ({ info, messages }) => typeof asObject(info).id === 'string' && Array.isArray(messages),

  read(record, listener) {
    const info = asObject(record.info);
    const created = parseTime(asObject(info.time).created);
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
    for (const call of parts.flatMap((part) => callsIn(part, created))) listener.call(call);
  },
};
