// The tasks of Cline's extension for VS Code: `tasks/ID/ui_messages.json`, a list of what its panel showed.
import { join } from 'node:path';
import { UserError } from '../../../base/errors.ts';
import { asObject, asString, type JsonObject } from '../../../base/json.ts';
import { vscodeFolders } from '../../../model/clients/folders.ts';
import type { CallEnding, TranscriptFormat } from '../format.ts';
import { argsOf, parseIfJson, resultOf, textOf } from './content.ts';
import { parseTime } from './time.ts';

// Calls have no ids, and only one is open at a time.
const OPEN_CALL = 'open';
const FORK = /[/\\](?:rooveterinaryinc|zoocodeorganization)\./i;

/** What this message says of the call before it. */
function endingOf({ say, ask, text }: JsonObject): CallEnding | undefined {
  const words = textOf(text);
  if (say === 'error') return { result: resultOf(words, true) };
  if (say === 'mcp_server_response')
    return { result: resultOf(words === '(No response)' ? '' : words, words.startsWith('Error:')) };
  // The model's next turn began with no answer from the server, so the user said no.
  if (say === 'api_req_started') return { outcome: 'rejected' };
  return ask === 'resume_task' ? { outcome: 'cancelled' } : undefined;
}

export const clineTask: TranscriptFormat = {
  id: 'cline-task',
  title: 'Cline in VS Code',
  client: 'cline',
  locations: (machine) =>
    vscodeFolders(machine).map((user) => ({
      path: join(user, 'globalStorage', 'saoudrizwan.claude-dev', 'tasks'),
      pattern: /\/ui_messages\.json$/,
      depth: 2,
    })),

  readSurroundings(file) {
    // Its forks also name their calls in the API history, so reading both files would count each call twice.
    if (FORK.test(file))
      throw new UserError("it is Roo Code's panel. Import api_conversation_history.json beside it.");
    return { id: /[/\\]tasks[/\\]([^/\\]+)[/\\][^/\\]+$/.exec(file)?.[1] };
  },

  recognises: (record) =>
    (record.type === 'say' || record.type === 'ask') &&
    typeof record[record.type] === 'string' &&
    typeof record.ts === 'number',

  read(record, listener) {
    const [time, kind, ending] = [parseTime(record.ts), record.say ?? record.ask, endingOf(record)];
    if (ending) listener.end(OPEN_CALL, () => ({ ...ending, time: ending.result && time }));
    if (kind === 'task' || kind === 'user_feedback') listener.prompt(textOf(record.text));
    if (kind !== 'use_mcp_server' || record.partial === true) return;
    const { type, serverName, toolName, arguments: args = {} } = asObject(parseIfJson(record.text));
    if (type !== 'use_mcp_tool' || typeof serverName !== 'string') return;
    const name = { server: serverName, tool: asString(toolName) };
    listener.call({ id: OPEN_CALL, name, ...argsOf(args), time });
  },
};
