import { groupBy } from '../base/collections.ts';
import { count, listOf, plural } from '../base/wording.ts';
import type { Latency, Overview, Rate, Usage } from '../reports/overview/shape.ts';
import type { Block } from './document.ts';
import { coverageNotes, FIRST_STEPS, NOTHING_FOUND, type Note, rateInWords } from './sentences.ts';
import { duration, localTime, roughly } from './units.ts';

const MOST = { attention: 10, rows: 15, servers: 50, days: 31 };
const BAR_WIDTH = 16;

/**
 * A table whose first `textColumns` columns hold text, and the rest figures. Past `most` rows, it names the query
 * that has them all.
 */
function grid(
  titles: string[],
  textColumns: number,
  rows: string[][],
  query: string,
  most = MOST.rows,
): Block[] {
  if (rows.length === 0) return [];
  const columns = titles.map((title, at) => ({
    title,
    align: at < textColumns || !title ? ('left' as const) : ('right' as const),
  }));
  const more =
    rows.length > most
      ? [{ text: `And ${count(rows.length - most)} more: \`mcp-attrib query ${query}\`` }]
      : [];
  return [{ columns, rows: rows.slice(0, most) }, ...more];
}

const section = (heading: string, blocks: Block[]): Block[] =>
  blocks.length > 0 ? [{ heading }, ...blocks] : [];
const list = (items: Note[]): Block[] => (items.length > 0 ? [{ items }] : []);
const namesOf = (tools: { tool_name: string }[]) => tools.map(({ tool_name }) => tool_name);

export function periodInWords({ since, until, time_zone }: Overview['period']): string {
  const from = since ? `from ${localTime(since)}` : until ? '' : 'all time';
  return `${[from, until && `until ${localTime(until)}`].filter(Boolean).join(' ')} (${time_zone})`;
}

function attention({ attention: items }: Overview): Block[] {
  if (items.length === 0) return [{ text: NOTHING_FOUND }];
  const shown = items.slice(0, MOST.attention).map(({ message, call_id, next_step }) => ({
    text: call_id && !next_step.includes(call_id) ? `${message} See ${call_id}.` : message,
    command: next_step,
  }));
  const more = items.length - shown.length;
  return [
    { items: shown },
    ...(more > 0 ? [{ text: `And ${count(more)} more: see the sections below.` }] : []),
  ];
}

function wrongServer(overview: Overview): Block[] {
  const { pairs, prefixing } = overview.wrong_server;
  const tally = (label: string, rate: Rate) => [
    label,
    ...[rate.calls, rate.collision_hits, rate.contested, rate.wrong, rate.suspect, rate.undecided].map(count),
  ];
  const around = prefixing ? [tally('before', prefixing.before), tally('after', prefixing.after)] : [];
  return [
    ...rateInWords(overview).map((text) => ({ text })),
    ...grid(
      ['Tool', 'Went to', 'Meant for', 'Wrong', 'Suspect'],
      3,
      pairs.map((pair) => [
        pair.tool_name,
        pair.server_name,
        pair.meant_server ?? '?',
        count(pair.wrong),
        count(pair.suspect),
      ]),
      'wrong-server-pairs',
    ),
    ...section(
      `Before and after the prefixes of ${prefixing && localTime(prefixing.ts)}`,
      grid(['When', 'Calls', 'Collision hits', 'Contested', 'Wrong', 'Suspect', 'Undecided'], 1, around, ''),
    ),
  ];
}

function collisions({ collision_hits, known_collisions }: Overview): Block[] {
  const kind = (isWrite: boolean) => (isWrite ? 'write' : 'read');
  const hit = collision_hits.map(({ tool_name, is_write, hits, calls_by_server, fixed }) => {
    const servers = Object.entries(calls_by_server);
    const reached = servers
      .filter(([, calls]) => calls > 0)
      .map(([name, calls]) => (calls < hits ? `${name} (${count(calls)})` : name));
    const missed = servers.filter(([, calls]) => calls === 0).map(([name]) => name);
    return [
      fixed ? `${tool_name} (fixed)` : tool_name,
      kind(is_write),
      reached.join(', '),
      missed.join(', '),
      count(hits),
    ];
  });
  const waiting = [...groupBy(known_collisions, ({ servers }) => listOf(servers))].map(
    ([servers, tools]) => ({
      text: `No call yet, on ${servers}: ${listOf(namesOf(tools))}.`,
    }),
  );
  return [
    ...grid(['Tool', 'Kind', 'Got the calls', 'Never did', 'Hits'], 4, hit, 'collision-hits'),
    ...list(waiting),
  ];
}

function usage({ servers, tools, stores = [], coverage }: Overview): Block[] {
  const titles = ['Calls', 'Failed', 'p50', 'p95', 'Est. tokens'];
  const figures = (row: Usage & Latency) => [
    count(row.calls),
    count(row.errors),
    duration(row.p50_ms),
    duration(row.p95_ms),
    roughly(row.result_tokens),
  ];
  const storeTitles = ['Store', 'Calls', 'Failed', 'Contested', 'Wrong', 'Suspect'];
  const byStore = stores.map((row) => [
    row.store,
    ...[row.calls, row.errors, row.contested, row.wrong, row.suspect].map(count),
  ]);
  const byServer = servers.map((row) => [row.server_name, ...figures(row)]);
  const byTool = tools.map((row) => [row.tool_name, row.server_name, ...figures(row)]);
  const mayIncludeWaits = servers.some(
    ({ server_name, p95_ms }) => p95_ms !== null && coverage.unwrapped_servers.includes(server_name),
  );
  const notes = mayIncludeWaits
    ? [{ text: 'Times that come from transcripts include any wait for your approval.' }]
    : [];
  return [
    ...section('By store', grid(storeTitles, 1, byStore, 'calls-by-store', MOST.servers)),
    ...section('By server', [
      ...grid(['Server', ...titles], 1, byServer, 'calls-by-server', MOST.servers),
      ...list(notes),
    ]),
    ...section('By tool', grid(['Tool', 'Server', ...titles], 2, byTool, 'calls-by-tool')),
  ];
}

function trend({ wrong_server, days }: Overview): Block[] {
  const most = days.reduce((max, { calls }) => Math.max(max, calls), 1);
  const titles = [
    'Calls',
    'Failed',
    ...(wrong_server.contested > 0 ? ['Contested', 'Wrong', 'Suspect'] : []),
  ];
  const rows = days.map(({ day, calls, errors }, at) => {
    const { contested, wrong, suspect } = wrong_server.by_day[at] as Rate;
    const figures = [calls, errors, contested, wrong, suspect].slice(0, titles.length);
    return [day, ...figures.map(count), '█'.repeat(Math.ceil((BAR_WIDTH * calls) / most))];
  });
  return grid(['Day', ...titles, ''], 1, rows.reverse(), 'calls-by-day', MOST.days);
}

function unused({ unused: { servers, tools } }: Overview): Block[] {
  const idle = [...groupBy(tools, ({ server_name }) => server_name)]
    .filter(([server]) => !servers.includes(server))
    .map(([server, own]) => ({
      text: `${plural(own.length, 'tool')} of ${server}: ${listOf(namesOf(own), 3)}.`,
    }));
  const whole = { text: `${plural(servers.length, 'whole server')}: ${listOf(servers, 12)}.` };
  return list(servers.length > 0 ? [whole, ...idle] : idle);
}

/** `filtered` says that the store may hold calls which the filters left out. */
export function reportBlocks(overview: Overview, filtered: boolean): Block[] {
  const { calls, period, twin_writes, anomalies } = overview;
  const noCalls = filtered
    ? [{ text: 'No calls match. Widen the period, or drop a filter.' }]
    : [{ text: 'No calls are logged yet.' }, { items: FIRST_STEPS }];
  const twinRows = twin_writes.map((row) => [
    row.server_name,
    row.twins.join(', '),
    row.tool_name,
    row.call_id,
    count(row.writes),
  ]);
  const anomalyRows = anomalies.map((row) => [
    row.kind,
    row.server_name,
    row.tool_name ?? '',
    count(row.count),
  ]);
  return [
    { heading: `${plural(calls, 'call')}, ${periodInWords(period)}` },
    ...(calls === 0 ? noCalls : []),
    ...section('Needs attention', calls > 0 || overview.attention.length > 0 ? attention(overview) : []),
    ...section('Wrong-server rate', calls > 0 ? wrongServer(overview) : []),
    ...section('Collisions', collisions(overview)),
    ...section(
      'Writes to twins',
      grid(['Server', 'Twin of', 'Tool', 'Example', 'Writes'], 4, twinRows, 'twin-writes'),
    ),
    ...section('Anomalies', grid(['Kind', 'Server', 'Tool', 'Count'], 3, anomalyRows, 'anomalies')),
    ...usage(overview),
    ...section('By day', trend(overview)),
    ...section('Connected but never used', unused(overview)),
    ...section('Coverage', list(coverageNotes(overview.coverage))),
  ];
}

/** Makes the commands that a report's sentences suggest read the same stores as the report did. */
export const withStoreOptions = (blocks: Block[], storeOptions: string): Block[] =>
  blocks.map((block) =>
    'text' in block
      ? { text: block.text.replace(/`mcp-attrib [a-z -]+(?=`)/g, (command) => command + storeOptions) }
      : block,
  );
