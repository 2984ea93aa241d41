// Formats that look like one that has a reader. Read as that one, they would give no calls or wrong ones.

import { UserError } from '../../../base/errors.ts';
import { asObject, type JsonObject } from '../../../base/json.ts';
import { objectsIn } from './content.ts';

interface Unread {
  /** Follows "it is". */
  what: string;
  /** How else to get its calls. */
  instead: string;
  recognises(record: JsonObject): boolean;
}

const IMPORT_SESSIONS = 'Run `mcp-attrib import` with no path, which reads the same calls from its sessions.';
const WRAP = 'Run `mcp-attrib install` to log its calls from now on.';

const hasBlock = (record: JsonObject, wanted: string) =>
  objectsIn(record.content).some(({ type }) => type === wanted);

const UNREAD: Unread[] = [
  {
    what: "Gemini CLI's stream-json output",
    instead: IMPORT_SESSIONS,
    recognises: ({ type, session_id, model, tool_id }) =>
      Boolean((type === 'init' && session_id && model) || (type === 'tool_use' && tool_id)),
  },
  {
    what: "Qwen Code's headless output",
    instead: IMPORT_SESSIONS,
    recognises: ({ type, qwen_code_version }) => type === 'system' && qwen_code_version !== undefined,
  },
  {
    what: 'the output of `opencode run --format json`',
    instead: IMPORT_SESSIONS,
    recognises: ({ type, sessionID, part }) => Boolean(type && sessionID && part),
  },
  {
    what: "Copilot Chat's own transcript, which names no servers",
    instead: IMPORT_SESSIONS,
    recognises: ({ type, data }) => type === 'session.start' && 'vscodeVersion' in asObject(data),
  },
  {
    what: "the stream-json output of Cursor's agent",
    instead: IMPORT_SESSIONS,
    recognises: ({ subtype, apiKeySource, tools, tool_call, call_id }) =>
      Boolean((subtype === 'init' && apiKeySource && !tools) || (tool_call && call_id)),
  },
  { what: 'a session of Goose', instead: WRAP, recognises: (record) => hasBlock(record, 'toolRequest') },
  {
    what: "a list of the AI SDK's messages",
    instead: "Log its calls with the library's `attribute()`.",
    recognises: (record) => hasBlock(record, 'tool-call'),
  },
];

/** Throws if this record shows its file to be of a format that is not read. */
export function refuseIfUnread(record: JsonObject): void {
  const format = UNREAD.find(({ recognises }) => recognises(record));
  if (format) throw new UserError(`it is ${format.what}. That format is not read. ${format.instead}`);
}
