// OpenCode has plugins in place of hooks. Ours only hands each event to `mcp-attrib hook`, so that it stays right
// when the package is upgraded, and does nothing once the package is gone.

/** The whole text of the plugin's file. `doctor` reads the command back from its line. */
export const opencodePlugin = (command: string[]) => `\
// Written by \`mcp-attrib install\`, and removed by \`mcp-attrib uninstall\`. It logs OpenCode's MCP calls.
import { execFile } from 'node:child_process';

const COMMAND = ${JSON.stringify(command)};
const TIMEOUT_MS = 10000;

/** Gives the hook's answer, or nothing if anything goes wrong. */
const runHook = (event) =>
  new Promise((resolve) => {
    const input = JSON.stringify(event);
    const options = { timeout: TIMEOUT_MS, windowsHide: true };
    const hook = execFile(COMMAND[0], COMMAND.slice(1), options, (_error, answer) => resolve(answer));
    hook.stdin.on('error', () => {}).end(input);
  })
    .then(JSON.parse)
    .catch(() => undefined);

export const McpAttrib = async ({ directory } = {}) => {
  let config;
  const parents = new Map();
  const requests = new Map();
  const open = new Map();

  const servers = () => Object.keys(config?.mcp ?? {});
  // An MCP tool is named SERVER_TOOL.
  const mayBeMcp = (tool) =>
    config ? servers().some((key) => tool.startsWith(key.replace(/[^\\w-]/g, '_') + '_')) : tool.includes('_');

  function report(phase, call, ending) {
    const parentID = parents.get(call.sessionID);
    const request = phase === 'before' ? requests.get(parentID ?? call.sessionID) : undefined;
    return runHook({ phase, ...call, ...ending, directory, parentID, request, servers: servers() });
  }

  async function end(sessionID, callID, ending) {
    const call = open.get(sessionID + callID);
    if (open.delete(sessionID + callID)) await report('after', call, ending);
  }

  return {
    config: async (loaded) => {
      config = loaded;
    },
    'chat.message': async ({ sessionID }, { parts = [] }) => {
      const written = parts.filter((part) => part.type === 'text' && !part.synthetic);
      requests.set(sessionID, written.map((part) => part.text).join('\\n'));
    },
    'tool.execute.before': async ({ tool, sessionID, callID }, { args }) => {
      if (!mayBeMcp(tool)) return;
      const call = { tool, sessionID, callID, args };
      const answer = await report('before', call);
      if (answer?.refusal) throw new Error(answer.refusal);
      open.set(sessionID + callID, call);
    },
    'tool.execute.after': ({ sessionID, callID }, result) => end(sessionID, callID, { result }),
    // A call that fails gets no \`tool.execute.after\`.
    event: async ({ event }) => {
      const { info, part } = event.properties ?? {};
      if (event.type.startsWith('session.') && info?.parentID) parents.set(info.id, info.parentID);
      if (part?.state?.status === 'error') await end(part.sessionID, part.callID, { error: part.state.error });
    },
  };
};
`;
