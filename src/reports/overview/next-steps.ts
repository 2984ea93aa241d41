// What to do after reading a report. A step is offered only where it would change something.
import { listOf } from '../../base/wording.ts';
import type { Index } from '../../index/connection.ts';
import { matchesFilters } from '../../index/filters.ts';
import type { Filters } from '../../model/filters.ts';
import { filterOptions } from '../filters.ts';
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
  SELECT client_id FROM totals WHERE origin != 'wire' AND ${matchesFilters()}
  GROUP BY client_id ORDER BY sum(calls) DESC`;

function cleanUp(open: OpenCalls[], options: string): Step[] {
  const misfiled = open.filter(({ landed, verdict }) => landed && verdict !== 'undecided');
  const writes = misfiled.reduce((sum, { calls }) => sum + calls, 0);
  if (writes === 0) return [];
  const verdicts = ['wrong', 'suspect'].filter((verdict) => misfiled.some((row) => row.verdict === verdict));
  return [
    {
      text: `See what the misfiled ${writes === 1 ? 'write' : 'writes'} made, so that you can clean up:`,
      command: `mcp-attrib calls --writes --verdict ${verdicts.join(',')}${options}`,
    },
  ];
}

function checkCalls(index: Index, findings: Findings, filters: Filters, storeOptions: string): Step[] {
  const { basis, undecided, suspect, likely_right } = findings.wrong_server;
  if (basis === 'review' || undecided + suspect === (basis === 'signs' ? 0 : likely_right)) return [];
  const clients = selectFiltered<{ client_id: string }>(index, CLIENTS_WITH_REQUESTS, filters);
  const judge = basis === 'signs' && clients.map(({ client_id }) => JUDGES.get(client_id)).find(Boolean);
  if (judge) {
    const command = `mcp-attrib judge --with ${judge}${filterOptions(filters)}${storeOptions}`;
    return [{ text: 'For a better number, let your own model check the calls. It asks first:', command }];
  }
  const text = 'For a better number, check a random sample of the calls yourself:';
  return [{ text, command: `mcp-attrib review${storeOptions}` }];
}

export function listNextSteps(
  index: Index,
  findings: Findings,
  open: OpenCalls[],
  filters: Filters,
  storeOptions: string,
): Step[] {
  const install = findings.coverage.install_steps.map(({ servers, command }) => ({
    text: `Log every call to ${listOf(servers, 2)} from now on:`,
    command: command + storeOptions,
  }));
  return [
    ...cleanUp(open, filterOptions(filters) + storeOptions),
    ...checkCalls(index, findings, filters, storeOptions),
    ...install,
  ];
}
