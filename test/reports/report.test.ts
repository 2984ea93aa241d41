import { join } from 'node:path';
import stringWidth from 'string-width';
import { describe, expect, test } from 'vitest';
import { writeSyntheticStore } from '../../bench/support/synthetic-store.mjs';
import { openSqlite } from '../../src/base/sqlite.ts';
import { parseTime } from '../../src/cli/period.ts';
import { filesUnder, sandbox } from '../support/sandbox.ts';
import { wrappedMock } from '../support/wrapper.ts';

let lastId = 0;
const record = (more = {}) => ({
  v: 1,
  ts: '2026-03-01T12:00:00.000Z',
  server_name: 's',
  tool_name: 't',
  args_summary: {},
  outcome: 'ok',
  id: `c-${++lastId}`,
  ...more,
});

function storeOf(lines) {
  const box = sandbox();
  box.write(
    '.mcp-attrib/calls/2026-03-01.jsonl',
    lines.map((line) => `${typeof line === 'string' ? line : JSON.stringify(line)}\n`).join(''),
  );
  return box;
}

describe('report', () => {
  test('an empty store says what to do next, and gives no rate', () => {
    const box = sandbox();
    expect(box.run(['report'])).toMatchObject({
      status: 0,
      stdout: expect.stringMatching(/mcp-attrib import[\s\S]*mcp-attrib install/),
    });
    expect(box.report()).toMatchObject({
      calls: 0,
      wrong_server: { rate_low: null, rate_high: null, estimate: null },
    });
  });

  test('counts failures, percentiles and tokens, and leaves unknown durations unknown', () => {
    const timed = Array.from({ length: 20 }, (_, n) =>
      record({
        duration_ms: n + 1.5,
        result_bytes: 40,
        outcome: ['error', 'soft_error', 'unanswered', 'empty', 'cancelled'][n] ?? 'ok',
      }),
    );
    expect(storeOf([...timed, record({ server_name: 'bare' })]).report().servers).toEqual([
      {
        server_name: 's',
        calls: 20,
        errors: 3,
        p50_ms: 10.5,
        p95_ms: 19.5,
        result_tokens: 200,
        includes_waits: false,
        top_error: 'No answer came',
      },
      {
        server_name: 'bare',
        calls: 1,
        errors: 0,
        p50_ms: null,
        p95_ms: null,
        result_tokens: 0,
        includes_waits: false,
        top_error: null,
      },
    ]);
  });

  test('names the servers and tools that were connected but never used', async () => {
    const box = sandbox();
    const [used, idle] = await Promise.all([
      wrappedMock(box, 'used', ['a', 'b', 'shared']),
      wrappedMock(box, 'idle', ['shared']),
    ]);
    await used.call('a');
    await Promise.all([used.close(), idle.close()]);
    const { unused, collision_hits, known_collisions } = box.report();
    expect(unused.servers).toEqual(['idle']);
    expect(unused.tools.map(({ server_name, tool_name }) => `${server_name} ${tool_name}`)).toEqual([
      'idle shared',
      'used b',
      'used shared',
    ]);
    expect([collision_hits, known_collisions]).toEqual([
      [],
      [{ tool_name: 'shared', servers: ['idle', 'used'], is_write: false, assumed: true }],
    ]);
  });

  test('a collision that prefixes have fixed keeps its hits, and only its write needs attention', async () => {
    const box = sandbox();
    const run = async (prefixed) => {
      const pair = await Promise.all(
        ['a', 'b'].map((name) => wrappedMock(box, name, ['save'], prefixed ? ['--prefix', `${name}_`] : [])),
      );
      await pair[1].call('save');
      await Promise.all(pair.map((wrapper) => wrapper.close()));
      return box.report();
    };
    const hit = { tool_name: 'save', hits: 1, calls_by_server: { a: 0, b: 1 }, is_write: true };
    expect(await run(false)).toMatchObject({
      collision_hits: [{ ...hit, fixed: false }],
      attention: [{ kind: 'collision' }],
    });
    expect(await run(true)).toMatchObject({
      collision_hits: [{ ...hit, fixed: true }],
      attention: [{ kind: 'unchecked_write' }],
      wrong_server: { prefixing: { before: { collision_hits: 1 }, after: { calls: 1, collision_hits: 0 } } },
    });
  });

  test("lists a config's unwrapped servers under coverage", () => {
    const box = storeOf([record()]);
    box.write('.cursor/mcp.json', { mcpServers: { bare: { command: 'x' } } });
    expect(box.report().coverage).toMatchObject({ unwrapped_servers: ['bare'], unknown_catalogs: ['s'] });
  });

  test('days are local, in the stated zone, also when the zone changes between reports', () => {
    const box = storeOf([
      record({ ts: '2026-03-01T14:59:00.000Z' }),
      record({ ts: '2026-03-01T15:01:00.000Z' }),
    ]);
    const inTokyo = (...flags) =>
      JSON.parse(box.run(['report', '--json', ...flags], { env: { TZ: 'Asia/Tokyo' } }).stdout);
    expect(box.report().days).toMatchObject([{ day: '2026-03-01', calls: 2 }]);
    expect(inTokyo()).toMatchObject({
      period: { time_zone: 'Asia/Tokyo' },
      days: [{ day: '2026-03-01' }, { day: '2026-03-02' }],
    });
    expect(inTokyo('--until', '2026-03-01').calls).toBe(1);
  });

  test('fits 80 columns, and hostile names stay text in a terminal and in markdown', () => {
    const hostile = '\u001b[2J<b>|[x](y)\n';
    const box = storeOf([
      record({ server_name: '長'.repeat(30), tool_name: 'long_'.repeat(30) }),
      record({ tool_name: hostile, args_summary: { a: hostile } }),
    ]);
    const table = box.run(['report']).stdout;
    expect(Math.max(...table.split('\n').map((line) => stringWidth(line)))).toBeLessThanOrEqual(80);
    expect(table + box.run(['calls']).stdout + box.run(['explain', `c-${lastId}`]).stdout).not.toContain(
      '\u001b',
    );
    expect(box.run(['report', '--format', 'markdown']).stdout).toContain('\\<b\\>\\|\\[x\\](y)');
  });

  test('markdown quotes an argument only with --with-args', () => {
    const box = storeOf([record({ mismatch: { key: 'year', asked: '1987', got: '1986' } })]);
    expect(box.run(['report', '--format', 'markdown']).stdout).not.toContain('1987');
    expect(box.run(['report', '--format', 'markdown', '--with-args']).stdout).toContain('1987');
  });
});

describe('the log', () => {
  test('reads as people save it, and what cannot be read is counted', () => {
    const box = sandbox();
    const good = [
      record(),
      record({ ts: '2026-03-01T21:00:00+09:00', extra: { mine: 1 }, duration_ms: 'slow', client: 7, cut: 3 }),
      record(),
    ];
    const bad = [
      'not json',
      '[]',
      JSON.stringify(record({ outcome: 'fine' })),
      JSON.stringify(record({ ts: 'yesterday' })),
      'x'.repeat(3e6),
    ];
    const deep = JSON.stringify(record()).replace('{}', `{"a":${'['.repeat(5000)}${']'.repeat(5000)}}`);
    box.write(
      '.mcp-attrib/calls/mine.jsonl',
      `\ufeff${[JSON.stringify(good[0]), '', '# a note', ...bad, deep, ...good.slice(1).map((line) => JSON.stringify(line))].join('\r\n')}`,
    );
    expect(box.report()).toMatchObject({ calls: 3, coverage: { unreadable_lines: 6 } });
    expect(box.calls()).toMatchObject(good);
    expect(box.run(['explain', good[1].id]).status).toBe(0);
  });

  test('the last line per id wins', () => {
    const first = record({ outcome: 'unanswered' });
    expect(storeOf([first, { ...first, outcome: 'ok' }]).calls()).toMatchObject([
      { id: first.id, outcome: 'ok' },
    ]);
  });

  test('big integers keep their digits in calls and in SQL', () => {
    const box = storeOf([JSON.stringify(record()).replace('{}', '{"n":9007199254740993}')]);
    expect(box.run(['calls', '--json']).stdout).toContain('9007199254740993');
    expect(
      box.run(['query', '--json', '--sql', "SELECT json_extract(args_summary, '$.n') AS n FROM calls"])
        .stdout,
    ).toContain('{"n":9007199254740993}');
  });
});

describe('filters', () => {
  test('each narrows calls and report alike', () => {
    const box = storeOf([
      record(),
      record({
        ts: '2026-03-02T12:00:00.000Z',
        server_name: 'x',
        tool_name: 'y',
        client: 'claude-ai',
        project: '/srv/app',
        session: 'z',
      }),
    ]);
    const filters = [
      ['--since', '2026-03-02'],
      ['--server', 'x'],
      ['--tool', 'y'],
      ['--client', 'claude-desktop'],
      ['--client', 'claude-ai'],
      ['--project', '/srv/app/'],
      ['--session', 'z'],
    ];
    for (const filter of filters)
      expect([
        filter,
        box.calls(...filter).map(({ session }) => session),
        box.report(...filter).calls,
      ]).toEqual([filter, ['z'], 1]);
    expect(box.calls('--limit', '1')).toMatchObject([{ session: 'z' }]);
    expect(box.calls('--limit', '5')).toHaveLength(2);
  });

  test.each([
    ['90m', false, '2026-03-10T10:30:00.000Z'],
    ['2w', false, '2026-02-24T12:00:00.000Z'],
    ['today', false, '2026-03-10T00:00:00.000Z'],
    ['today', true, '2026-03-11T00:00:00.000Z'],
    ['2026/3/1', true, '2026-03-02T00:00:00.000Z'],
    ['2026-03-01 09:30', true, '2026-03-01T09:30:00.000Z'],
    ['2026-03-01T09:30:00+09:00', false, '2026-03-01T00:30:00.000Z'],
  ])('%s (as an end: %s) is %s', (text, isEnd, expected) => {
    expect(parseTime(text, '--since', isEnd, new Date('2026-03-10T12:00:00Z'))).toBe(expected);
  });

  test.each(['01/02/2026', '2026-02-30', '7', 'soon', '9999999999d', '2026-03-01T09:30 PM'])(
    '%s is refused, not guessed',
    (text) => {
      expect(() => parseTime(text, '--since')).toThrow(/--since .* Use 90m/);
    },
  );
});

describe('prune', () => {
  const aged = () => {
    const box = sandbox();
    writeSyntheticStore(box.store, 3000, { spanMs: 30 * 86_400_000 });
    return box;
  };

  test('shows what it would remove, and removes nothing without a yes', () => {
    const box = aged();
    const before = filesUnder(box.store);
    expect(box.run(['prune', '--older-than', '20d'], { input: 'n\n' })).toMatchObject({
      status: 0,
      stdout: expect.stringMatching(/removes [\d,]+ call records/),
    });
    expect(box.run(['prune', '--older-than', '20d'], { input: '' })).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('--yes'),
    });
    expect(box.run(['prune', '--older-than', '20d', '--dry-run', '--yes']).status).toBe(0);
    expect(filesUnder(box.store)).toEqual(before);
  });

  test('keeps the rivals of calls whose session began earlier, also the second time', () => {
    const box = aged();
    const since = new Date(Date.now() - 15 * 86_400_000).toISOString();
    const recent = () => box.calls('--since', since).map(({ id, rivals }) => [id, rivals]);
    const before = recent();
    for (const age of ['20d', '15d'])
      expect(box.run(['prune', '--older-than', age], { input: 'y\n' }).status).toBe(0);
    const db = openSqlite(join(box.store, 'attrib.db'));
    expect(db.prepare('SELECT count(*) FROM calls').pluck().get()).toBe(box.logged().length);
    db.close();
    expect(box.logged()[0].ts.slice(0, 10)).toBe(since.slice(0, 10));
    expect(recent()).toEqual(before);
  });
});
