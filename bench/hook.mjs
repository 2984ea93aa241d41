// How long a hook takes, with the guard on, against starting an empty Node.
// Each client has eight configured servers with secrets.
import { spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { cli, env, interleaved, median, printRatios, scratch } from './support/measure.mjs';

const ROUNDS = process.argv.includes('--quick') ? 11 : 41;
const LIMIT = 1.6;

function write(path, text) {
  mkdirSync(dirname(join(scratch, path)), { recursive: true });
  writeFileSync(join(scratch, path), text);
  return join(scratch, path);
}

const names = ['github', 'github-work', 'linear', 'slack', 'postgres', 'notion', 'sentry', 'files'];
const entries = names.map((name) => [name, { command: name, env: { API_TOKEN: randomUUID() } }]);
const asToml = ([name, { env }]) =>
  `[mcp_servers.${name}]\ncommand = "${name}"\nenv = { API_TOKEN = "${env.API_TOKEN}" }\n`;
for (const file of ['.claude.json', '.gemini/settings.json'])
  write(file, JSON.stringify({ mcpServers: Object.fromEntries(entries) }));
write('.codex/config.toml', entries.map(asToml).join('\n'));

write('.mcp-attrib/settings.json', JSON.stringify({ guard: 'ask' }));

const tool_input = { repo: 'acme/api', title: 'Login fails after the upgrade', body: 'Steps:\n'.repeat(40) };
const content = [{ type: 'text', text: JSON.stringify({ url: 'https://github.com/acme/api/issues/7' }) }];
const common = {
  session_id: randomUUID(),
  cwd: scratch,
  transcript_path: write('chat.jsonl', ''),
  tool_input,
};
const CLIENTS = {
  'claude-code': {
    events: ['PreToolUse', 'PostToolUse'],
    call: { tool_name: 'mcp__github__create_issue', mcp_server: { name: 'github' } },
    tool_response: content,
  },
  codex: {
    events: ['PreToolUse', 'PostToolUse'],
    call: { tool_name: 'mcp__github_work__create_issue' },
    tool_response: { content },
  },
  gemini: {
    events: ['BeforeTool', 'AfterTool'],
    call: {
      tool_name: 'mcp_github_create_issue',
      mcp_context: { server_name: 'github', tool_name: 'create_issue' },
    },
    tool_response: { llmContent: content },
  },
};

function time(times, args, input) {
  const startedAt = performance.now();
  const { status, stdout, stderr } = spawnSync(process.execPath, args, { cwd: scratch, env, input });
  times.push(performance.now() - startedAt);
  if (status !== 0 || stdout.length + stderr.length > 0)
    throw new Error(`${args.join(' ')}: ${stdout}${stderr}`);
}

const emptyScript = write('empty.cjs', '');
const empty = [];
const hooks = Object.entries(CLIENTS).map(([client, shape]) => ({ client, ...shape, times: [[], []] }));

await interleaved(ROUNDS, hooks, ({ client, events, call, tool_response, times }) => {
  const tool_use_id = `call_${randomUUID()}`;
  for (const [at, hook_event_name] of events.entries()) {
    const payload = { ...common, ...call, tool_use_id, hook_event_name, ...(at > 0 && { tool_response }) };
    time(times[at], [cli, 'hook', '--client', client], JSON.stringify(payload));
    time(empty, [emptyScript], '');
  }
});

const log = join(scratch, '.mcp-attrib/calls');
const logged = readdirSync(log).map((file) => readFileSync(join(log, file), 'utf8'));
if (logged.join('').split('"outcome":"ok"').length - 1 !== ROUNDS * hooks.length)
  throw new Error('The hooks did not log every call.');

printRatios(
  hooks.flatMap(({ client, events, times }) => [
    ...events.map((event, at) => [`${client}, ${event}`, median(times[at]), median(empty), 'ms', LIMIT]),
    [`${client}, first call after a config changed (one run)`, times[0][0], median(empty), 'ms'],
  ]),
);
