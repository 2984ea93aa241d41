// Writes seeded stores that look like real ones: many short conversations over ninety days. Each conversation has
// four servers, which get three calls each. One call in ten is to a tool that all four offer.
import { hash } from 'node:crypto';
import { appendFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { seeded } from './random.mjs';

const DAY_MS = 86_400_000;
const SERVERS_AT_ONCE = 4;
const CONVERSATION_MS = 60_000;
const TOOLS = 30;
const SHARED_TOOLS = ['create_issue', 'search', 'get_item'];

/** `wire`, `hook`, `transcript` and `judge` are the shares of conversations that each of them saw. */
const BASE = {
  servers: 40,
  projects: 200,
  callsPerServer: 3,
  days: 90,
  wire: 1,
  hook: 0,
  transcript: 0.6,
  judge: 0,
};

export const SHAPES = {
  base: BASE,
  group: { ...BASE, servers: 4, transcript: 0, oneHost: true },
  worktrees: { ...BASE, servers: 4, transcript: 0, projects: Number.POSITIVE_INFINITY },
  imported: { ...BASE, wire: 0, transcript: 1 },
  hooks: { ...BASE, wire: 0.3, hook: 1, transcript: 1, withHabits: true, judge: 0.5 },
  // These two are hard to match. All calls are alike and close together, and none has a partner.
  polling: { ...BASE, servers: 4, callsPerServer: 1000, transcript: 1, isAlike: true, hasOwnIds: true },
  untimed: { ...BASE, servers: 4, days: 20, transcript: 1, isAlike: true, format: 'continue' },
};

const digest = (...parts) => hash('sha1', parts.join()).slice(0, 16);
const iso = (time) => new Date(time).toISOString();
const toolName = (server, n) => SHARED_TOOLS[n] ?? `s${server}_tool${n}`;

function writeCatalog(store, server) {
  const inputSchema = {
    type: 'object',
    properties: { [`q${server}`]: { type: 'string' }, repo: { type: 'string' } },
  };
  const names = Array.from({ length: TOOLS }, (_, n) => toolName(server, n));
  const tools = names.map((name) => ({ name, description: name, inputSchema }));
  writeFileSync(join(store, 'catalogs', `${digest(server)}.json`), JSON.stringify(tools));
}

/** Gathers the log's lines, so that each file is opened once for many. */
class Log {
  pending = new Map();

  constructor(store) {
    this.store = store;
  }

  add(folder, time, fields) {
    const ts = iso(time);
    const file = join(this.store, folder, `${ts.slice(0, 10)}.jsonl`);
    this.pending.set(file, `${this.pending.get(file) ?? ''}${JSON.stringify({ v: 1, ts, ...fields })}\n`);
  }

  flush() {
    for (const [file, text] of this.pending) appendFileSync(file, text);
    this.pending.clear();
  }
}

function logConnection(log, shape, { number, start, project, seenBy }, server, session) {
  const common = { server_name: `srv${server}`, client: 'claude-code', project };
  const catalog_hash = digest(server);
  if (seenBy.transcript) {
    log.add('sessions', start, {
      event: 'offer',
      ...common,
      session: `conv${number}`,
      catalog_hash,
      complete: true,
    });
  }
  if (!seenBy.wire) return;
  const config = Number.isFinite(shape.projects)
    ? { source: '/home/me/.claude.json' }
    : { source: `${project}/.mcp.json`, source_project: project };
  const host = shape.oneHost ? 'group:agents' : `machine/${number}`;
  const run = { ...common, ...config, session, host, started: iso(start), transport: 'stdio', cwd: project };
  const end = start + CONVERSATION_MS;
  log.add('sessions', start, { event: 'start', ...run });
  log.add('sessions', start + 100, { event: 'update', ...run, catalog_hash });
  log.add('sessions', end, {
    event: 'end',
    ...run,
    catalog_hash,
    ended: iso(end),
    end_reason: 'client_closed',
  });
}

function makeCall(shape, { project }, server, pick) {
  const item = shape.isAlike ? 0 : pick(1e6);
  return {
    server_name: `srv${server}`,
    tool_name: toolName(server, shape.isAlike ? 1 : pick(TOOLS)),
    args_summary: { [`q${server}`]: `item ${item}`, repo: shape.withHabits ? `repo${pick(500)}` : undefined },
    outcome: pick(20) ? 'ok' : 'error',
    duration_ms: pick(900),
    result_bytes: pick(5000),
    client: 'claude-code',
    project,
    catalog_hash: digest(server),
    args_hash: digest(item),
    result_hash: digest(pick(1e6)),
  };
}

function logCall(log, shape, { number, seenBy }, call, time) {
  const { id } = call;
  // Half of the conversations are matched by the client's id, and half by time and arguments.
  const clientId = (side) =>
    shape.hasOwnIds ? `toolu_${side}${id}` : number % 2 ? `toolu_${id}` : undefined;
  if (seenBy.wire) log.add('calls', time, { ...call, client_call_id: clientId('wire') });
  const clientSide = { ...call, session: `conv${number}`, client_call_id: clientId('client') };
  if (seenBy.hook) {
    const hook = { ...clientSide, id: `h${id}`, source: 'hook', catalog_hash: undefined };
    log.add('calls', time, {
      ...hook,
      outcome: 'unanswered',
      duration_ms: undefined,
      result_hash: undefined,
    });
    log.add('calls', time, hook);
  }
  if (seenBy.judge && SHARED_TOOLS.includes(call.tool_name)) {
    const answer = { by: 'model', verdict: 'right', why: 'The user named this server.' };
    log.add('judgements', time, { id: seenBy.wire ? id : `h${id}`, ...answer });
  }
  if (!seenBy.transcript) return;
  const untimed = shape.format && { client: shape.format, ts_inferred: true, client_call_id: undefined };
  log.add('imported', time, {
    ...clientSide,
    id: `i${id}`,
    format: shape.format ?? 'claude-code',
    ...untimed,
  });
}

/** Writes a store of about this many calls that ends yesterday, and returns their ids, oldest first. */
export function writeShapedStore(store, name, calls) {
  const shape = SHAPES[name];
  for (const folder of ['calls', 'imported', 'sessions', 'judgements', 'catalogs', 'private'])
    mkdirSync(join(store, folder), { recursive: true });
  writeFileSync(join(store, 'private/key'), digest('key'));
  for (let server = 0; server < shape.servers; server++) writeCatalog(store, server);

  const random = seeded(1);
  const pick = (below) => Math.floor(random() * below);
  const log = new Log(store);
  const callsPerConversation = SERVERS_AT_ONCE * shape.callsPerServer;
  const pause = (0.6 * CONVERSATION_MS) / callsPerConversation;
  const conversations = Math.ceil(calls / callsPerConversation);
  const origin = Date.now() - (shape.days + 1) * DAY_MS;
  const ids = [];
  for (let number = 0; number < conversations; number++) {
    const conversation = {
      number,
      start: origin + (number * shape.days * DAY_MS) / conversations,
      project: `/w/p${Number.isFinite(shape.projects) ? pick(shape.projects) : number}`,
      seenBy: Object.fromEntries(
        ['wire', 'hook', 'transcript', 'judge'].map((by) => [by, random() < shape[by]]),
      ),
    };
    const first = pick(shape.servers);
    for (let place = 0; place < SERVERS_AT_ONCE; place++) {
      const [server, session] = [(first + place) % shape.servers, `s${number}x${place}`];
      logConnection(log, shape, conversation, server, session);
      for (let n = 0; n < shape.callsPerServer; n++) {
        const call = { ...makeCall(shape, conversation, server, pick), session, id: `${session}-${n + 1}` };
        logCall(
          log,
          shape,
          conversation,
          call,
          conversation.start + 1000 + (place * shape.callsPerServer + n) * pause,
        );
        ids.push(call.id);
      }
    }
    if (number % 1000 === 0) log.flush();
  }
  log.flush();
  return ids;
}

/** Appends one call that was made just now. */
export function appendCall(store) {
  const log = new Log(store);
  const call = makeCall(BASE, { project: '/w/p0' }, 0, () => 1);
  log.add('calls', Date.now(), { ...call, id: crypto.randomUUID() });
  log.flush();
}
