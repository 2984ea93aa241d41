// From a URL's query to one page of calls.
import { ANOMALY_KINDS } from '../../analysis/anomalies/index.ts';
import { UserError } from '../../base/errors.ts';
import type { Index } from '../../index/connection.ts';
import { HAS_FAILED } from '../../index/schema.ts';
import type { Filters } from '../../model/filters.ts';
import { VERDICTS, type Verdict } from '../../model/verdict.ts';
import {
  type CallCursor,
  type CallSelection,
  callsAfter,
  callsBefore,
  type JudgedCall,
} from '../../reports/calls.ts';
import type { Query } from './address.ts';

const PAGE = 50;
const MAX_SEARCH_LENGTH = 200;

export const ONLY: Record<string, string> = {
  failed: HAS_FAILED,
  contested: "verdict != 'uncontested'",
  'collision hits': 'collides_with NOT NULL',
  'writes to twins': 'twins NOT NULL AND is_write',
};

const CONDITIONS = {
  meant: "coalesce(meant_server, '?') = :meant",
  anomaly: 'c.id IN (SELECT call_id FROM findings WHERE kind = :anomaly)',
  min_ms: 'duration_ms >= CAST(:min_ms AS REAL)',
  store: 'store = :store',
};

// These are few, so looking them up is quicker than reading every call until the page is full.
const RARE_VERDICTS = ['wrong', 'suspect', 'right'];
const HAS_RARE_VERDICT = 'c.seq IN (SELECT seq FROM verdicts WHERE verdict = :verdict)';

const SEARCHED = ['id', 'server_name', 'tool_name', 'exposed_name', 'outcome', 'args_summary', 'error_head'];

/** The whole line is tried first because that is quick. It alone would also match the names of fields. */
const holdsWord = (name: string) =>
  ['line', `json_extract(line, ${SEARCHED.map((field) => `'$.${field}'`)})`]
    .map((text) => `${text} LIKE :${name} ESCAPE '\\'`)
    .join(' AND ');

/** A word as the log spells it, as a pattern for LIKE. */
const patternOf = (word: string) =>
  `%${JSON.stringify(word)
    .slice(1, -1)
    .replace(/[\\%_]/g, '\\$&')}%`;

function checkChoice(key: string, value: string | null | undefined, choices: readonly string[]): void {
  if (value && !choices.includes(value))
    throw new UserError(`${key} cannot be "${value}". Choose from ${choices.join(', ')}.`);
}

function selectionOf(query: Query, filters: Filters): CallSelection {
  const { q, verdict, only, anomaly, min_ms } = query;
  checkChoice('verdict', verdict, VERDICTS);
  checkChoice('only', only, Object.keys(ONLY));
  checkChoice('anomaly', anomaly, ANOMALY_KINDS);
  if (min_ms && !(Number(min_ms) >= 0)) throw new UserError(`min_ms cannot be "${min_ms}". Give a number.`);
  if (q && q.length > MAX_SEARCH_LENGTH)
    throw new UserError(`Search for at most ${MAX_SEARCH_LENGTH} characters.`);

  const words = (q?.match(/\S+/g) ?? []).map((word, at) => [`word${at}`, patternOf(word)] as const);
  const given = (Object.keys(CONDITIONS) as (keyof typeof CONDITIONS)[]).filter((key) => query[key]);
  const conditions = [
    ONLY[only ?? ''] ?? 'true',
    RARE_VERDICTS.includes(verdict ?? '') ? HAS_RARE_VERDICT : 'true',
    ...given.map((key) => CONDITIONS[key]),
    ...words.map(([name]) => holdsWord(name)),
  ];
  const parameters = Object.fromEntries([...given.map((key) => [key, query[key]]), ...words]);
  return {
    ...filters,
    verdict: verdict as Verdict | undefined,
    where: { sql: conditions.join(' AND '), parameters },
  };
}

const spell = (call: JudgedCall | undefined) => call && `${call.ts}_${call.seq}`;

function positionOf(text: string | null | undefined): CallCursor | undefined {
  const [, ts, seq] = /^(.+)_(\d+)$/.exec(text ?? '') ?? [];
  return ts ? { ts, seq: Number(seq) } : undefined;
}

export interface CallListing {
  /** Newest first. */
  calls: JudgedCall[];
  /** The values of `after` and `before` for the pages on either side, where there are any. */
  newer?: string;
  older?: string;
}

/** Pages go by position and not by number, so that new calls do not shift them. */
export function listingOf(index: Index, query: Query, filters: Filters): CallListing {
  const selection = selectionOf(query, filters);
  const after = positionOf(query.after);
  const newer = after ? callsAfter(index, selection, after, PAGE + 1) : [];
  if (newer.length > PAGE) {
    const calls = newer.slice(0, PAGE).reverse();
    return { calls, newer: spell(calls[0]), older: spell(calls.at(-1)) };
  }
  const before = positionOf(query.before);
  const found = callsBefore(index, selection, before, PAGE + 1);
  const calls = found.slice(0, PAGE);
  return {
    calls,
    newer: before && spell(calls[0]),
    older: found.length > PAGE ? spell(calls.at(-1)) : undefined,
  };
}
