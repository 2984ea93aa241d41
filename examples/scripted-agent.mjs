// Plays Claude Code with a script in place of the model, so that a story needs no account and always ends the same way.
// Like the real client, it starts the servers in ~/.claude.json, runs the hooks in ~/.claude/settings.json and keeps a transcript.
import { execSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { appendFileSync, existsSync, mkdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';

const readJson = (file) => (existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : {});

/** Starts one conversation. Its user answers every question with no. */
export async function startAgent({ cwd, env }) {
  const sessionId = randomUUID();
  const transcript = join(env.HOME, '.claude/projects/project', `${sessionId}.jsonl`);
  mkdirSync(dirname(transcript), { recursive: true });
  const { hooks = {} } = readJson(join(env.HOME, '.claude/settings.json'));
  const clients = new Map();
  for (const [name, entry] of Object.entries(readJson(join(env.HOME, '.claude.json')).mcpServers)) {
    const client = new Client({ name: 'claude-code', version: '2.1.0' });
    await client.connect(
      new StdioClientTransport({ ...entry, env: { ...env, ...entry.env }, cwd, stderr: 'ignore' }),
    );
    await client.listTools();
    clients.set(name, client);
  }

  function record(role, content) {
    const line = { type: role, uuid: randomUUID(), sessionId, cwd, version: '2.1.0', timestamp: new Date() };
    appendFileSync(transcript, `${JSON.stringify({ ...line, message: { role, content } })}\n`);
  }

  /** Returns the question that a hook wants put to the user, if there is one. */
  function runHooks(hook_event_name, fields) {
    const event = { hook_event_name, session_id: sessionId, transcript_path: transcript, cwd, ...fields };
    const answers = (hooks[hook_event_name] ?? [])
      .flatMap((item) => item.hooks)
      .map(({ command }) => execSync(command, { cwd, env, input: JSON.stringify(event), encoding: 'utf8' }));
    return JSON.parse(answers.find(Boolean) ?? '{}').hookSpecificOutput?.permissionDecisionReason;
  }

  return {
    /** The user makes a request, and the model answers it with this call. Returns the exchange as lines of text. */
    async request(text, server, tool, args) {
      const id = `toolu_01${randomUUID().replaceAll('-', '').slice(0, 22)}`;
      const name = `mcp__${server}__${tool}`;
      const call = { tool_name: name, tool_input: args, tool_use_id: id, mcp_server: { name: server } };
      const recordResult = (content, is_error) =>
        record('user', [{ type: 'tool_result', tool_use_id: id, content, is_error }]);
      const exchange = `You:    ${text}\nAgent:  calls ${tool} on ${server}`;
      record('user', text);
      record('assistant', [{ type: 'tool_use', id, name, input: args }]);

      const question = runHooks('PreToolUse', call);
      if (question) {
        recordResult("The user doesn't want to proceed with this tool use. The tool use was rejected.", true);
        return `${exchange}\nPrompt: ${question}\nYou:    No.`;
      }
      const _meta = { 'claudecode/toolUseId': id };
      const { content, isError } = await clients.get(server).callTool({ name: tool, arguments: args, _meta });
      const answer = content[0].text;
      if (isError) runHooks('PostToolUseFailure', { ...call, error: answer });
      else runHooks('PostToolUse', { ...call, tool_response: content });
      recordResult(content, isError);
      return `${exchange}\nServer: ${answer}`;
    },
    close: () => Promise.all([...clients.values()].map((client) => client.close())),
  };
}
