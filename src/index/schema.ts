import { HABIT_TABLES } from './analyse/habits.ts';
import { CALL_TABLES, CALL_VIEWS, CONVERSATION } from './calls/schema.ts';
import { HOOKED_TOOLS_SCHEMA } from './connections/hooked.ts';
import { CONNECTION_SCHEMA } from './connections/schema.ts';

// The index is rebuilt whenever this differs from the file's. Raise it with any change to tables or verdicts.
export const INDEX_VERSION = 28;

const TABLES = `
CREATE TABLE meta (key TEXT PRIMARY KEY, value) WITHOUT ROWID;

-- How far each file has been read. It commits with the rows that came from it.
CREATE TABLE files (
  path TEXT PRIMARY KEY, offset INTEGER, fingerprint TEXT, size INTEGER, mtime REAL,
  unreadable INTEGER, torn INTEGER
) WITHOUT ROWID;

-- A checkpoint is what the detectors remembered after a call. Findings name the checkpoint they follow.
CREATE TABLE checkpoints (checkpoint INTEGER PRIMARY KEY, ts TEXT, seq INTEGER, state BLOB);
CREATE TABLE findings (
  kind TEXT, ts TEXT, target INTEGER, project TEXT, session TEXT, call_id TEXT, detail TEXT, quote TEXT,
  checkpoint INTEGER
);
CREATE INDEX findings_by_time ON findings (ts);
CREATE INDEX findings_by_checkpoint ON findings (checkpoint);

-- The sums of finished local days and months. See totals.ts.
CREATE TABLE spans (span INTEGER PRIMARY KEY, unit TEXT, since TEXT, until TEXT);
CREATE TABLE span_totals (
  span INTEGER REFERENCES spans ON DELETE CASCADE, ts TEXT, target INTEGER, origin TEXT, verdict TEXT,
  meant_server TEXT, rivals TEXT, collides_with TEXT, twins TEXT, is_write INTEGER,
  calls INTEGER, failures INTEGER, result_bytes INTEGER, call_id TEXT, durations TEXT, stopped INTEGER,
  likely_right INTEGER, last_ts TEXT, sources TEXT
);
CREATE INDEX totals_by_span ON span_totals (span);`;

export const HAS_FAILED = "outcome IN ('error', 'soft_error', 'unanswered')";
export const WAS_STOPPED = "outcome IN ('blocked', 'rejected')";
export const IS_LIKELY_RIGHT = "verdict IS 'undecided' AND json_extract(evidence, '$[0].verdict') IS 'right'";

const FAILED_CALLS = `CREATE INDEX failed_calls ON call_rows (ts) WHERE ${HAS_FAILED};`;

// docs/queries.md documents these. They use nothing that a plain sqlite3 shell lacks.
const VIEWS = `
CREATE VIEW totals AS
SELECT ts, date(ts, 'localtime') AS day, store, server_name, tool_name, client, client_id, project, session,
  origin, gap, verdict, meant_server, rivals, collides_with, twins, is_write,
  1 AS calls, ${HAS_FAILED} AS failures, coalesce(result_bytes, 0) AS result_bytes, id AS call_id,
  CASE WHEN duration_ms IS NULL THEN '[]' ELSE json_array(duration_ms) END AS durations,
  ${WAS_STOPPED} AS stopped, ${IS_LIKELY_RIGHT} AS likely_right, ts AS last_ts, sources, conversation
FROM calls;

CREATE VIEW anomalies AS
SELECT kind, ts, server_name, nullif(tool_name, '') AS tool_name, call_id, detail, quote,
  client, client_id, project, session, store,
  (SELECT ${CONVERSATION} FROM observations o CROSS JOIN call_rows c ON c.seq = o.call WHERE o.id = call_id)
    AS conversation
FROM findings CROSS JOIN call_targets USING (target);`;

export const SCHEMA = `${TABLES}${CALL_TABLES}${FAILED_CALLS}${CALL_VIEWS}${CONNECTION_SCHEMA}${HOOKED_TOOLS_SCHEMA}${HABIT_TABLES}${VIEWS}
INSERT INTO meta VALUES ('build', hex(randomblob(8)));
PRAGMA user_version = ${INDEX_VERSION};`;
