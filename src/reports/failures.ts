// Why calls fail: the commonest error of each server or tool.
import { groupBy, sumOf } from '../base/collections.ts';
import type { Index } from '../index/connection.ts';
import type { Filters } from '../model/filters.ts';
import { runQuery } from './queries.ts';

/** A row of queries/failures.sql. */
export interface Failure {
  server_name: string;
  tool_name: string;
  outcome: string;
  calls: number;
  error_head: string | null;
}

export const queryFailures = (index: Index, filters: Filters) =>
  runQuery<Failure>(index, 'failures', filters);

// Clients put these before the server's own words, which then have no room on a line.
const PREAMBLE = /^(?:<\w+>|(?:MCP )?error(?: -?\d+)?:|\s)+|<\/\w+>$/gi;

/** An error on one line, without what the client put around it. */
export const plainError = (text: string) => text.replace(/\s+/g, ' ').replace(PREAMBLE, '').trim();

const describe = ({ error_head, outcome }: Failure) =>
  plainError(error_head ?? '') || (outcome === 'unanswered' ? 'No answer came' : undefined);

/** Errors that differ only in an id, a path or a number count as one. Null if no failure says why. */
export function commonestError(failures: Failure[]): string | null {
  const described = failures.filter(describe);
  const alike = groupBy(described, (failure) => describe(failure)?.replace(/\S*[\d/]\S*/g, '#'));
  const size = (group: Failure[]) => sumOf(group, ({ calls }) => calls);
  const [commonest] = [...alike.values()].sort((a, b) => size(b) - size(a));
  return (commonest && describe(commonest[0])) ?? null;
}
