// The dashboard's list of calls: one page of it, and the values that it can be filtered by.

import * as v from 'valibot';
import { ANOMALY_KINDS } from '../analysis/anomalies/index.ts';
import { UserError } from '../base/errors.ts';
import type { Index } from '../index/connection.ts';
import { HAS_FAILED } from '../index/schema.ts';
import type { Filters } from '../model/filters.ts';
import { VERDICTS } from '../model/verdict.ts';
import { type CallCursor, type CallSelection, callsAfter, callsBefore, type IndexedCall } from './calls.ts';

const PAGE = 50;
const MOST_CHOICES = 500;
const MAX_SEARCH_LENGTH = 200;

const ONLY: Record<string, string> = {
  failed: HAS_FAILED,
  contested: "verdict != 'uncontested'",
  'collision hits': 'collides_with NOT NULL',
  'writes to twins': 'twins NOT NULL AND is_write',
};

export const SUBSETS = Object.keys(ONLY);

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

/** A pattern for LIKE that finds a word in the log's JSON, where quotes and backslashes are escaped. */
const likePattern = (word: string) =>
  `%${JSON.stringify(word)
    .slice(1, -1)
    .replace(/[\\%_]/g, '\\$&')}%`;

const oneOf = <Choice extends string>(key: string, choices: readonly Choice[]) =>
  v.nullish(
    v.picklist(choices, ({ received }) => `${key} cannot be ${received}. Choose from ${choices.join(', ')}.`),
  );

/** What narrows the list beyond the filters, and which page of it is wanted. */
const ListQuery = v.object({
  q: v.nullish(
    v.pipe(v.string(), v.maxLength(MAX_SEARCH_LENGTH, `Search for at most ${MAX_SEARCH_LENGTH} characters.`)),
  ),
  verdict: oneOf('verdict', VERDICTS),
  only: oneOf('only', SUBSETS),
  anomaly: oneOf('anomaly', ANOMALY_KINDS),
  min_ms: v.nullish(
    v.pipe(
      v.string(),
      v.check(
        (text) => Number(text) >= 0,
        ({ received }) => `min_ms cannot be ${received}. Give a number.`,
      ),
    ),
  ),
  meant: v.nullish(v.string()),
  store: v.nullish(v.string()),
  before: v.nullish(v.string()),
  after: v.nullish(v.string()),
});

function toSelection(query: v.InferOutput<typeof ListQuery>, filters: Filters): CallSelection {
  const { q, verdict, only } = query;
  const words = (q?.match(/\S+/g) ?? []).map((word, at) => [`word${at}`, likePattern(word)] as const);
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
    verdict: verdict ?? undefined,
    where: { sql: conditions.join(' AND '), parameters },
  };
}

const serializeCursor = (call: IndexedCall | undefined) => call && `${call.ts}_${call.seq}`;

function parseCursor(text: string | null | undefined): CallCursor | undefined {
  const [, ts, seq] = /^(.+)_(\d+)$/.exec(text ?? '') ?? [];
  return ts ? { ts, seq: Number(seq) } : undefined;
}

export interface CallPage {
  /** Newest first. */
  calls: IndexedCall[];
  /** The values of `after` and `before` for the pages on either side, where there are any. */
  newer?: string;
  older?: string;
}

/** Pages go by position and not by number, so that new calls do not shift them. */
export function queryCallPage(index: Index, given: object, filters: Filters): CallPage {
  const { success, output: query, issues } = v.safeParse(ListQuery, given);
  if (!success) throw new UserError(issues[0].message);
  const selection = toSelection(query, filters);
  const after = parseCursor(query.after);
  const newer = after ? callsAfter(index, selection, after, PAGE + 1) : [];
  if (newer.length > PAGE) {
    const calls = newer.slice(0, PAGE).reverse();
    return { calls, newer: serializeCursor(calls[0]), older: serializeCursor(calls.at(-1)) };
  }
  const before = parseCursor(query.before);
  const found = callsBefore(index, selection, before, PAGE + 1);
  const calls = found.slice(0, PAGE);
  return {
    calls,
    newer: before && serializeCursor(calls[0]),
    older: found.length > PAGE ? serializeCursor(calls.at(-1)) : undefined,
  };
}

export type FilterChoices = Record<'server' | 'tool' | 'client' | 'project', string[]>;

export function queryFilterChoices(index: Index): FilterChoices {
  const values = (column: string) =>
    index.column<string>(
      `SELECT DISTINCT ${column} FROM call_targets WHERE ${column} != '' ORDER BY 1 LIMIT ${MOST_CHOICES}`,
    );
  return {
    server: values('server_name'),
    tool: values('tool_name'),
    client: values('client_id'),
    project: values('project'),
  };
}
