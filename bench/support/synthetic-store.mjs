// Writes a seeded store as wrappers would have: 12 servers of 20 tools on a flat client, a client start every
// 2,000 calls, 33,333 calls a day up to now. A fifth of the calls are to names that two servers share.
import { createHash } from 'node:crypto';
import { appendFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { seeded } from './random.mjs';

const SERVERS = 'github gitlab jira linear slack notion postgres sqlite files browser docs sentry'.split(' ');
const VERBS = 'search get list create update'.split(' ');
const WORDS = 'login timeout release invoice deploy cache schema branch review export'.split(' ');
const CALLS_PER_HOST = 2000;
const MS_PER_CALL = (30 * 86_400_000) / 1_000_000;

const digest = (text) => createHash('sha256').update(text).digest('hex').slice(0, 16);

/** Servers come in pairs that share their first five names, with schemas that differ. */
const toolsOf = (server) =>
  [`item${server >> 1}`, ...['page', 'user', 'file'].map((noun) => `${SERVERS[server]}_${noun}`)].flatMap(
    (noun) =>
      VERBS.map((verb) => ({
        name: `${verb}_${noun}`,
        description: `${verb} a ${noun}`,
        inputSchema: {
          type: 'object',
          properties: {
            query: { type: 'string' },
            limit: { type: 'number' },
            [server % 2 ? 'team' : 'repo']: { type: 'string' },
          },
          required: ['query'],
          additionalProperties: false,
        },
      })),
  );

function saveCatalog(dir, tools) {
  const text = JSON.stringify(tools);
  writeFileSync(join(dir, 'catalogs', `${digest(text)}.json`), text);
  return digest(text);
}

/** Calling it again with another seed and a short `spanMs` adds new calls. */
export function writeSyntheticStore(dir, calls, { seed = 1, spanMs = calls * MS_PER_CALL } = {}) {
  for (const folder of ['calls', 'sessions', 'catalogs', 'private'])
    mkdirSync(join(dir, folder), { recursive: true });
  writeFileSync(join(dir, 'private/key'), digest('key'));
  const random = seeded(seed);
  const skewed = (n) => Math.floor(random() ** 2 * n);
  const hex = () => (random() * 2 ** 31).toString(16).replace('.', '').padEnd(16, '0').slice(0, 16);
  const tools = SERVERS.map((_, server) => toolsOf(server));
  const catalogs = tools.map((list) => saveCatalog(dir, list));
  const start = Date.now() - spanMs;
  const timeOf = (n) => new Date(start + (n / calls) * spanMs).toISOString();

  for (let first = 0; first < calls; first += CALLS_PER_HOST) {
    const end = Math.min(calls, first + CALLS_PER_HOST);
    const files = new Map();
    const add = (folder, fact) => {
      const file = join(dir, folder, `${fact.ts.slice(0, 10)}.jsonl`);
      files.set(file, `${files.get(file) ?? ''}${JSON.stringify(fact)}\n`);
    };
    const project = `/srv/projects/${WORDS[skewed(3)]}`;
    const sessions = SERVERS.map((server_name) => ({
      session: digest(`${seed} ${first} ${server_name}`).slice(0, 13),
      started: timeOf(first),
      server_name,
      host: `bench/${seed}/${first}`,
      transport: 'stdio',
      cwd: project,
      project,
      client: 'flat',
    }));
    sessions.forEach((session, server) => {
      add('sessions', { v: 1, ts: session.started, event: 'start', ...session });
      add('sessions', {
        v: 1,
        ts: session.started,
        event: 'update',
        ...session,
        catalog_hash: catalogs[server],
      });
    });

    for (let n = first; n < end; n++) {
      const contested = random() < 0.2;
      // The later server of a pair gets all the calls of a shared name.
      const server = skewed(SERVERS.length) | Number(contested);
      const { session, server_name } = sessions[server];
      const luck = random();
      const outcome = luck < 0.05 ? 'error' : luck < 0.08 ? 'empty' : 'ok';
      const container = server % 2 && !(contested && luck < 0.01) ? 'team' : 'repo';
      add('calls', {
        v: 1,
        ts: timeOf(n),
        server_name,
        tool_name: tools[server][contested ? skewed(5) : 5 + skewed(15)].name,
        args_summary: {
          query: Array.from({ length: 6 }, () => WORDS[skewed(10)]).join(' '),
          limit: 20,
          [container]: `${server_name}-${skewed(40)}`,
        },
        outcome,
        duration_ms: Math.round(random() ** 3 * 30_000) / 10,
        result_bytes: outcome === 'ok' ? Math.floor(random() ** 12 * 120_000) + 200 : 40,
        client: 'flat',
        session,
        id: `${session}-${n - first + 1}`,
        project,
        request_id: `${n - first}`,
        catalog_hash: catalogs[server],
        args_hash: hex(),
        result_hash: hex(),
        error_head: outcome === 'error' ? 'Request failed with status 502' : undefined,
      });
    }

    const ended = timeOf(end);
    sessions.forEach((session, server) => {
      add('sessions', {
        v: 1,
        ts: ended,
        event: 'end',
        ...session,
        catalog_hash: catalogs[server],
        ended,
        end_reason: 'client_closed',
      });
    });
    for (const [file, text] of files) appendFileSync(file, text);
  }
}
