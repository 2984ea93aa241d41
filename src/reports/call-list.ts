// The dashboard's list of calls: one page of it, and the values that it can be filtered by.
import { ANOMALY_KINDS } from '../analysis/anomalies/index.ts';
import { distinct } from '../base/collections.ts';
import { UserError } from '../base/errors.ts';
import type { Index } from '../index/connection.ts';
import { HAS_FAILED } from '../index/schema.ts';
import { queryServerNames } from '../index/store-rules.ts';
import type { Filters } from '../model/filters.ts';
import { VERDICTS } from '../model/verdict.ts';
import {
  type CallCursor,
  type CallSelection,
  callsAfter,
  callsBefore,
  countCalls,
  type IndexedCall,
  needsAttention,
} from './calls.ts';

import { HAS_LANDED } from './overview/open-calls.ts';

const PAGE = 50;
const MAX_CHOICES = 500;
const MAX_SEARCH_LENGTH = 200;

const ONLY: Record<string, string> = {
  failed: HAS_FAILED,
  misrouted: "verdict IN ('wrong', 'suspect')",
  open: needsAttention(true),
  // "Needs attention" tells of the reads that a collision misled under the collision, and not as a finding of their own.
  'open apart': `${needsAttention(true)} AND (collides_with IS NULL OR ${HAS_LANDED})`,
  contested: "verdict != 'uncontested'",
  'collision hits': 'collides_with NOT NULL',
  'writes to twins': 'twins NOT NULL AND is_write',
};

/** Those that are worth choosing from a menu. */
export const SUBSETS = Object.keys(ONLY).filter((name) => name !== 'open apart');

const CONDITIONS = {
  meant: "coalesce(meant_server, '?') = :meant",
  tools: 'instr(char(10) || :tools || char(10), char(10) || tool_name || char(10))',
  anomaly: 'c.id IN (SELECT call_id FROM findings WHERE kind = :anomaly)',
  min_ms: 'duration_ms >= CAST(:min_ms AS REAL)',
  store: 'store = :store',
};

// Few calls have these verdicts, so looking them up is quicker than reading every call until the page is full.
const RARE_VERDICTS = ['wrong', 'suspect', 'right'];
const HAS_RARE_VERDICT = 'c.seq IN (SELECT seq FROM verdicts WHERE verdict = :verdicts ->> 0)';

const SEARCHED = ['id', 'server_name', 'tool_name', 'exposed_name', 'outcome', 'args_summary', 'error_head'];

/** Searching the raw line first is quick, and rules out most calls. The second test keeps field names from matching. */
const holdsWord = (at: number) =>
  `line LIKE :like${at} ESCAPE '\\' AND json_extract(line, ${SEARCHED.map((field) => `'$.${field}'`)}) GLOB :glob${at}`;

/**
 * The patterns that find a word, in either case, in the log's JSON, where quotes and backslashes are escaped. LIKE
 * knows the cases of ASCII only, so there any character may stand for another letter, and GLOB decides.
 */
function wordPatterns(word: string, at: number): [string, string][] {
  const characters = [...JSON.stringify(word).slice(1, -1)];
  const casesOf = (character: string) =>
    distinct([character, character.toLowerCase(), character.toUpperCase()]).filter(
      (text) => [...text].length === 1,
    );
  const like = characters.map((character) =>
    character > '\x7f' && casesOf(character).length > 1 ? '_' : character.replace(/[\\%_]/, '\\$&'),
  );
  const glob = characters.map((character) =>
    casesOf(character).length > 1 ? `[${casesOf(character).join('')}]` : character.replace(/[*?[]/, '[$&]'),
  );
  return [
    [`like${at}`, `%${like.join('')}%`],
    [`glob${at}`, `*${glob.join('')}*`],
  ];
}

/** What narrows the list beyond the filters, and which page of it is wanted, as a URL gives them. */
type ListQuery = Partial<
  Record<keyof typeof CONDITIONS | 'q' | 'verdict' | 'only' | 'order' | 'before' | 'after', string | null>
>;

function checkChoice(key: string, value: string | null | undefined, choices: readonly string[]): void {
  if (value && !choices.includes(value))
    throw new UserError(`${key} cannot be "${value}". Choose from ${choices.join(', ')}.`);
}

function toSelection(query: ListQuery, filters: Filters): CallSelection {
  const { q, verdict, only, anomaly, min_ms } = query;
  checkChoice('verdict', verdict, VERDICTS);
  checkChoice('only', only, Object.keys(ONLY));
  checkChoice('order', query.order, ['newest', 'oldest']);
  checkChoice('anomaly', anomaly, ANOMALY_KINDS);
  if (min_ms && !(Number(min_ms) >= 0)) throw new UserError(`min_ms cannot be "${min_ms}". Give a number.`);
  if (q && q.length > MAX_SEARCH_LENGTH)
    throw new UserError(`Search for at most ${MAX_SEARCH_LENGTH} characters.`);

  const words = q?.match(/\S+/g) ?? [];
  const given = (Object.keys(CONDITIONS) as (keyof typeof CONDITIONS)[]).filter((key) => query[key]);
  const conditions = [
    ONLY[only ?? ''] ?? 'true',
    RARE_VERDICTS.includes(verdict ?? '') ? HAS_RARE_VERDICT : 'true',
    ...given.map((key) => CONDITIONS[key]),
    ...words.map((_, at) => holdsWord(at)),
  ];
  const parameters = Object.fromEntries([
    ...given.map((key) => [key, query[key]]),
    ...words.flatMap(wordPatterns),
  ]);
  return {
    ...filters,
    verdict: VERDICTS.find((known) => known === verdict),
    where: { sql: conditions.join(' AND '), parameters },
  };
}

const serializeCursor = (call: IndexedCall | undefined) => call && `${call.ts}_${call.seq}`;

function parseCursor(text: string | null | undefined): CallCursor | undefined {
  const [, ts, seq] = /^(.+)_(\d+)$/.exec(text ?? '') ?? [];
  return ts ? { ts, seq: Number(seq) } : undefined;
}

export interface CallPage {
  /** In the order that was asked for. */
  calls: IndexedCall[];
  /** The number of calls on all pages. */
  total: number;
  /** The values of `after` and `before` for the pages on either side, where there are any. */
  newer?: string;
  older?: string;
}

const NEWER = { name: 'newer', key: 'after', read: callsAfter } as const;
const OLDER = { name: 'older', key: 'before', read: callsBefore } as const;

/** Pages go by position and not by number, so that new calls do not shift them. */
export function queryCallPage(index: Index, query: ListQuery, filters: Filters): CallPage {
  const selection = toSelection(query, filters);
  const [onward, back] = query.order === 'oldest' ? [NEWER, OLDER] : [OLDER, NEWER];
  const page = (calls: IndexedCall[], hasPrevious: boolean, hasNext: boolean): CallPage => ({
    calls,
    total: hasPrevious || hasNext ? countCalls(index, selection) : calls.length,
    [back.name]: hasPrevious ? serializeCursor(calls[0]) : undefined,
    [onward.name]: hasNext ? serializeCursor(calls.at(-1)) : undefined,
  });

  const end = parseCursor(query[back.key]);
  const previous = end ? back.read(index, selection, end, PAGE + 1) : [];
  // Going back by less than a full page leads to the first page.
  if (previous.length > PAGE) return page(previous.slice(0, PAGE).reverse(), true, true);
  const start = parseCursor(query[onward.key]);
  const found = onward.read(index, selection, start, PAGE + 1);
  return page(found.slice(0, PAGE), start !== undefined, found.length > PAGE);
}

export type FilterChoices = Record<'server' | 'tool' | 'client' | 'project', string[]>;

export function queryFilterChoices(index: Index): FilterChoices {
  const values = (column: string, table = 'call_targets') =>
    index.column<string>(
      `SELECT DISTINCT ${column} FROM ${table} WHERE ${column} != '' ORDER BY 1 LIMIT ${MAX_CHOICES}`,
    );
  return {
    server: values('server_name'),
    tool: values('tool_name'),
    client: values('client_id'),
    project: values('project', 'projects'),
  };
}

/** The servers that a label may name: those in the log, also with no call, and those that earlier labels name. */
export const queryLabelChoices = (index: Index) =>
  distinct([
    ...queryServerNames(index),
    ...index.column<string>('SELECT DISTINCT meant FROM labels WHERE meant NOT NULL'),
  ]).sort();
