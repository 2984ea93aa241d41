// What to do after reading a report. A step is offered only where it would change something.
import { mostWorthProtecting } from '../../analysis/scan/twins.ts';
import { operandWith } from '../../base/printable.ts';
import { listOf } from '../../base/wording.ts';
import type { Index } from '../../index/connection.ts';
import { matchesFilters } from '../../index/filters.ts';
import type { Filters } from '../../model/filters.ts';
import type { CommandOptions } from '../filters.ts';
import type { Lookups } from '../lookups.ts';
import { selectFiltered } from '../queries.ts';
import type { OpenCalls } from './open-calls.ts';
import type { Findings, Step } from './shape.ts';

/** The clients that `judge --with` can run, by their profiles. */
const JUDGES = new Map([
  ['claude-code', 'claude'],
  ['codex', 'codex'],
  ['gemini', 'gemini'],
]);

// A model has little to go by unless the client's side, which has the user's requests, saw the calls.
const CLIENTS_WITH_REQUESTS = `
  SELECT client_id, store FROM totals WHERE origin != 'wire' AND ${matchesFilters()}
  GROUP BY client_id, store ORDER BY sum(calls) DESC`;

// The servers that can write and have a twin, or whose writes went astray. Those with most such writes come first.
const MISTAKABLE_SERVERS = `
  SELECT server_name, coalesce(twins, json_array(meant_server)) AS others, store FROM totals
  WHERE ${matchesFilters()} AND (
    (is_write AND meant_server NOT NULL AND collides_with IS NULL) OR (twins NOT NULL AND (is_write OR server_name IN (
      SELECT server_name FROM (SELECT DISTINCT server_name, catalog_hash FROM connection_rows)
      WHERE catalog_hash IN (SELECT catalog_hash FROM catalog_tools WHERE writes)))))
  GROUP BY 1, 2, 3 ORDER BY total(calls * is_write * (meant_server NOT NULL)) DESC, total(calls * is_write) DESC`;

interface Situation {
  index: Index;
  filters: Filters;
  findings: Findings;
  open: OpenCalls[];
  options: CommandOptions;
  /** The user's own store. */
  home: string;
  lookups: Lookups;
}

/** Other people's setups and requests are out of the user's reach, so their rows are left out. */
const selectOwn = <Row>({ index, filters, home }: Situation, sql: string) =>
  selectFiltered<Row & { store: string }>(index, sql, filters).filter(({ store }) => store === home);

function cleanUp({ open, options }: Situation): Step[] {
  const misfiled = open.filter(({ landed, verdict }) => landed && verdict !== 'undecided');
  const verdicts = ['wrong', 'suspect'].filter((verdict) => misfiled.some((row) => row.verdict === verdict));
  const command = `mcp-attrib calls --writes --verdict ${verdicts.join(',')}${options.calls}`;
  return misfiled.length > 0
    ? [{ text: 'See what each misfiled write made, so that you can clean up:', command }]
    : [];
}

/** A transcript may show only the tools that were called, and then a call to the wrong twin seems to have had no rival. */
function listTools({ findings, options }: Situation): Step[] {
  const { unknown_catalogs, install_steps, unconfigured_servers } = findings.coverage;
  const unlisted = install_steps
    .filter(({ command }) => command === 'mcp-attrib install')
    .flatMap(({ servers }) => servers)
    .filter((name) => unknown_catalogs.includes(name) && !unconfigured_servers.includes(name));
  if (unlisted.length < 2) return [];
  const text = `Wrong calls may be missed, because the tools of ${unlisted.length} servers are not all known. List them, and then import again:`;
  return [{ text, command: `mcp-attrib scan${options.home}` }];
}

function checkCalls(situation: Situation): Step[] {
  const { findings, options } = situation;
  const { basis, undecided, suspect, likely_right } = findings.wrong_server;
  if (basis === 'review' || undecided + suspect === (basis === 'signs' ? 0 : likely_right)) return [];
  const clients = basis === 'signs' ? selectOwn<{ client_id: string }>(situation, CLIENTS_WITH_REQUESTS) : [];
  const judge = clients.map(({ client_id }) => JUDGES.get(client_id)).find(Boolean);
  if (judge) {
    const text = 'For a surer answer, have your own model check the calls. You confirm first:';
    return [{ text, command: `mcp-attrib judge --with ${judge}${options.calls}` }];
  }
  const text = 'For a surer answer, check a random sample of the calls yourself:';
  return [{ text, command: `mcp-attrib review${options.stores}` }];
}

function install({ findings, options }: Situation): Step[] {
  return findings.coverage.install_steps.slice(0, 1).map(({ servers, command }) => ({
    text: `From now on, log every call to ${servers.length > 2 ? `${servers.length} servers that nothing watches` : listOf(servers)}:`,
    command: command + options.home,
  }));
}

function protect(situation: Situation): Step[] {
  const { findings, options, lookups, home } = situation;
  const rows = selectOwn<{ server_name: string; others: string }>(situation, MISTAKABLE_SERVERS);
  const protectedServers = rows.length > 0 ? lookups.readProtectedServers(home) : [];
  const { unwrapped_servers, install_steps } = findings.coverage;
  // Only a wrapper or a hook can stop a call.
  const canBeGuarded = (name: string) =>
    !unwrapped_servers.includes(name) || install_steps[0]?.servers.includes(name);
  const candidates = rows
    .map(({ server_name, others }): string[] => [server_name, ...JSON.parse(others)])
    .filter((servers) => !servers.some((name) => protectedServers.includes(name)))
    .flat()
    .filter(canBeGuarded);
  if (candidates.length === 0) return [];
  const name = mostWorthProtecting(candidates);
  const text = `${unwrapped_servers.includes(name) ? 'After that, to' : 'To'} be asked before each write to ${name}:`;
  return [{ text, command: `mcp-attrib rules protect ${operandWith(name, options.home)}` }];
}

export const listNextSteps = (situation: Situation): Step[] =>
  [cleanUp, listTools, checkCalls, install, protect].flatMap((step) => step(situation));
