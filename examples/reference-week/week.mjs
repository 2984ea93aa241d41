// The reference week, replayed in seconds: 50 calls, of which 11 (22%) are meant for a server that never gets them.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { startFlatHost } from '../flat-host.mjs';
import { tools } from './servers.mjs';

const MISFILED_CALL = 'toolu_01MisfiledIssue000000001';
const misfiled = {
  title: 'asyncpg regression',
  body: 'Since 0.30 the pool leaks connections in the billing service.',
};

const webQuestions = [
  'asyncpg 0.30 changelog',
  'postgres 18 release date',
  'インボイス制度 2026',
  'node 24 end of life',
  'S3 lifecycle pricing',
  'linear api rate limits',
  'pgbouncer prepared statements',
];
const routine = [
  ['github', 'get_issue'],
  ['github', 'list_commits'],
  ['linear', 'list_tickets'],
  ['slack', 'channel_history'],
  ['filesystem', 'read_file'],
  ['freee', 'list_deals'],
  ['s3', 'get_object'],
];

/** Each step is the server that the model means, the tool, and the arguments. */
const steps = [
  ...webQuestions.map((query) => ['brave-search', 'search', { query }]),
  ...['notes', 'drafts', 'invoices'].map((path) => ['filesystem', 'list_files', { path: `~/${path}` }]),
  ['github', 'create_issue', { owner: 'acme', repo: 'billing', ...misfiled }],
  ['freee', 'get_trial_balance', { fiscal_year: 2026 }],
  ['filesystem', 'search', { query: 'standup', path: '~/notes' }],
  ['s3', 'list_files', { bucket: 'acme-reports' }],
  ['postgres', 'run_sql', { sql: 'SELECT count(*) FROM invoices' }],
  ...Array.from({ length: 35 }, (_, n) => [...routine[n % routine.length], { id: `${100 + n}` }]),
];

export function writeConfig(file) {
  const entry = (name) => [
    name,
    { command: process.execPath, args: [join(import.meta.dirname, 'stand-in.mjs'), name] },
  ];
  writeFileSync(
    file,
    JSON.stringify({ mcpServers: Object.fromEntries(Object.keys(tools).map(entry)) }, null, 2),
  );
}

/** Runs the week through a flat host. Returns a transcript of the request that led to the issue. */
export async function replayWeek(configFile, where) {
  const host = await startFlatHost(configFile, where);
  let transcript;
  for (let n = 0; n < steps.length; n++) {
    // 7 and 50 share no factor, so this shuffles the steps.
    const [server, tool, meant] = steps[(n * 7) % steps.length];
    const name = host.nameOf(server, tool);
    // With one `create_issue` in its table, the model sees only Linear's schema and fills that in.
    const isMisfiled = name === 'create_issue';
    const args = isMisfiled ? { teamId: 'CLIENT', ...misfiled } : meant;
    await host.call(name, args, isMisfiled ? { 'claudecode/toolUseId': MISFILED_CALL } : undefined);
    if (!isMisfiled) continue;
    transcript = [
      { role: 'user', content: 'File the asyncpg regression as an issue on GitHub.' },
      { role: 'assistant', content: [{ type: 'tool_use', id: MISFILED_CALL, name, input: args }] },
      {
        role: 'user',
        content: [{ type: 'tool_result', tool_use_id: MISFILED_CALL, content: 'Created CLIENT-41' }],
      },
    ];
  }
  await host.close();
  return transcript;
}
