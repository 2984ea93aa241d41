// Writes a store as wrappers and `import` would, for cases that need a clock or many calls.
import { hash } from 'node:crypto';
import { appendFileSync, mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { catchUpAndRead } from '../../src/cli/catch-up.ts';
import { lookups } from '../../src/cli/lookups.ts';
import { describeArgs } from '../../src/model/args.ts';
import { toLine } from '../../src/model/line.ts';
import { describeResult } from '../../src/model/result.ts';
import { callsAfter, toJsonLine } from '../../src/reports/calls.ts';
import { queryOverview } from '../../src/reports/overview/overview.ts';
import { saveCatalog } from '../../src/store/catalogs.ts';
import { sandbox } from '../support/sandbox.ts';

const START = Date.parse('2026-03-02T09:00:00Z');
const privacy = { hash: (text) => hash('sha256', text).slice(0, 16), secrets: [], args: 'summary' };

/** A key that ends in `!` is required. Each value is a type or a schema. */
export const tool = (name, properties = {}, more = {}) => ({
  name,
  inputSchema: {
    type: 'object',
    properties: Object.fromEntries(
      Object.entries(properties).map(([key, type]) => [
        key.replace('!', ''),
        typeof type === 'string' ? { type } : type,
      ]),
    ),
    required: Object.keys(properties).flatMap((key) => (key.endsWith('!') ? key.slice(0, -1) : [])),
    ...more,
  },
});

export const failed = (text = 'Not Found') => ({ text, flagged: true });
export const empty = { text: '[]' };

/** A verdict and its evidence in a few words, such as "suspect prompt → github". */
export const brief = ({ verdict, evidence, meant_server }) =>
  [verdict, ...evidence.map(({ kind }) => kind), ...(meant_server ? ['→', meant_server] : [])].join(' ');

export class Log {
  box = sandbox();
  stores = { dirs: [this.box.store], home: this.box.store, indexFile: join(this.box.store, 'attrib.db') };
  /** Seconds since the start. Each call moves it on by ten. */
  now = 0;
  /** While set, lines gather here and not in the store. */
  held;
  count = 0;

  time(seconds = this.now) {
    return new Date(START + seconds * 1000).toISOString();
  }

  append(folder, line) {
    if (this.held) return void this.held.push([folder, line]);
    mkdirSync(join(this.box.store, folder), { recursive: true });
    appendFileSync(join(this.box.store, folder, '2026-03-02.jsonl'), `${line}\n`);
  }

  /** `how` holds the result, `at` for another time, and any fields of the record. */
  record(folder, base, tool_name, raw, { text, flagged = false, at, keysOnly, ...fields } = {}) {
    const args = describeArgs(raw, { ...privacy, args: keysOnly ? 'keys' : 'summary' }, { name: tool_name });
    const id = `call-${++this.count}`;
    if (at === undefined) this.now += 10;
    const result = describeResult({ text: text ?? `result ${id}`, flagged }, args, privacy);
    const record = {
      v: 1,
      ts: this.time(at),
      id,
      tool_name,
      duration_ms: 100,
      ...base,
      ...args.fields,
      ...result,
    };
    this.append(folder, toLine({ ...record, ...fields }));
    return id;
  }

  /** A wrapper's session. The client tells tools apart unless it is `flat`. */
  server(server_name, tools, fields = {}) {
    const session = {
      session: `${server_name}-${++this.count}`,
      started: this.time(),
      server_name,
      host: 'window',
      client: 'claude-code',
      project: '/work/app',
      source: '/home/kim/config.json',
      ...fields,
    };
    const note = (event, more) =>
      this.append(
        'sessions',
        JSON.stringify({ v: 1, ts: this.time(++this.now), event, ...Object.assign(session, more) }),
      );
    const catalogOf = (listed) =>
      saveCatalog(
        this.box.store,
        listed.map((one) => (one.name ? one : tool(one))),
      );
    note('start', { catalog_hash: catalogOf(tools) });
    const base = { server_name, session: session.session, client: session.client, project: session.project };
    return {
      call: (name, args = {}, how = {}) => this.record('calls', base, name, args, how),
      relist: (listed) => note('update', { catalog_hash: catalogOf(listed) }),
      end: (more) => note('end', { ended: this.time(this.now + 1), end_reason: 'client_closed', ...more }),
    };
  }

  /** Servers of one client with the same tools. */
  servers(names, tools, fields) {
    return names.map((name) => this.server(name, tools, fields));
  }

  /** A transcript's call. By default it opens just before the latest call, and closes just after. */
  said(server_name, name, args = {}, { names, ...how } = {}) {
    const base = { server_name, session: 'conversation', client: 'claude-code', project: '/work/app' };
    const prompt = names && { servers: names, file: '/gone.jsonl', at: 0 };
    return this.record('imported', base, name, args, {
      at: this.now - 0.1,
      duration_ms: 500,
      prompt,
      ...how,
    });
  }

  /** A hook's line. By default it opens between the transcript's call and the wire's. */
  hooked(server_name, name, args = {}, how = {}) {
    const base = { server_name, session: 'conversation', client: 'claude-code', project: '/work/app' };
    return this.record('calls', { ...base, source: 'hook' }, name, args, {
      at: this.now - 0.05,
      duration_ms: 300,
      ...how,
    });
  }

  rules(...rules) {
    this.box.write(join(this.box.store, 'rules.json'), { rules });
  }

  dropIndex() {
    for (const end of ['', '-wal', '-shm']) rmSync(this.stores.indexFile + end, { force: true });
  }

  calls() {
    return catchUpAndRead(this.stores, (index) =>
      callsAfter(index, {}, undefined, 1e6).map((call) => JSON.parse(toJsonLine(call))),
    );
  }

  async verdict(id) {
    return brief((await this.calls()).find((call) => call.id === id));
  }

  report() {
    return catchUpAndRead(this.stores, (index) =>
      queryOverview(index, this.stores, {}, { withValues: true, lookups }),
    );
  }

  /** Each group as "kind server count". */
  async anomalies() {
    return (await this.report()).anomalies.map(
      ({ kind, server_name, count }) => `${kind} ${server_name} ${count}`,
    );
  }
}
