import { loadCatalog } from '../../../src/store/catalogs.ts';
import { sandbox } from '../../support/sandbox.ts';

export const jsonl = (records) => records.map((record) => `${JSON.stringify(record)}\n`).join('');
export const at = (seconds) => new Date(Date.UTC(2026, 5, 1, 10) + seconds * 1000).toISOString();
export const toolu = (n) => `toolu_01${String(n).padStart(22, 'A')}`;
export const tool = (name, properties = {}) => ({ name, inputSchema: { type: 'object', properties } });

const lastOfEach = (lines, keyOf) => [...new Map(lines.map((line) => [keyOf(line), line])).values()];

/** A sandbox that reads what `import` wrote, without the rest of the product. */
export function importing() {
  const box = sandbox();
  return {
    ...box,
    import(...args) {
      const { status, stdout, stderr } = box.run(['import', '--json', ...args]);
      if (status !== 0) throw new Error(`import exited ${status}: ${stderr}`);
      return JSON.parse(stdout);
    },
    imported: () =>
      lastOfEach(box.logged('imported'), ({ id }) => id).sort((a, b) => a.ts.localeCompare(b.ts)),
    /** Each imported call as `server tool outcome`. */
    told() {
      return this.imported().map((call) => `${call.server_name} ${call.tool_name} ${call.outcome}`);
    },
    offers: () =>
      lastOfEach(box.logged('sessions'), (fact) => `${fact.session} ${fact.server_name}`)
        .filter(({ event }) => event === 'offer')
        .map((fact) => ({
          ...fact,
          tools: loadCatalog(box.store, fact.catalog_hash).map(({ name }) => name),
        }))
        .filter(({ tools }) => tools.length > 0),
    catalog: (servers) => {
      const lines = Object.entries(servers).map(([server, names]) => ({
        server,
        tools: names.map((name) => tool(name)),
      }));
      return box.write('catalog.jsonl', jsonl(lines));
    },
  };
}

/** Records of one Claude Code session. */
export function claude(sessionId = 'session-1', cwd = '/work/app') {
  let count = 0;
  const record = (type, time, rest) => ({
    type,
    sessionId,
    cwd,
    uuid: `${sessionId}-${++count}`,
    timestamp: at(time),
    ...rest,
  });
  const say = (role, time, content) => record(role, time, { message: { id: 'msg_1', role, content } });
  const use = (time, id, name, input = {}) => say('assistant', time, [{ type: 'tool_use', id, name, input }]);
  const result = (time, id, content = 'done', is_error = false) =>
    say('user', time, [{ type: 'tool_result', tool_use_id: id, content, is_error }]);
  const call = (time, id, name, input, ...ending) => [
    use(time, id, name, input),
    result(time + 0.5, id, ...ending),
  ];
  return { record, say, use, result, call, ask: (time, text) => say('user', time, text) };
}

export const SEARCH = 'mcp__github__search';

/** The text of a Claude Code session with this many calls. */
export const manyCalls = (count) => {
  const { call } = claude();
  return jsonl(Array.from({ length: count }, (_, n) => call(n * 20, toolu(n), SEARCH, { n })).flat());
};
