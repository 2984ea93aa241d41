import { CONNECTION_SCHEMA } from './connections/schema.ts';

// The index is rebuilt whenever this differs from the file's. Raise it with any change to tables or verdicts.
export const INDEX_VERSION = 4;

const TABLES = `
CREATE TABLE meta (key TEXT PRIMARY KEY, value) WITHOUT ROWID;

-- How far each file has been read. It commits with the rows that came from it.
CREATE TABLE files (
  path TEXT PRIMARY KEY, offset INTEGER, fingerprint TEXT, size INTEGER, mtime REAL,
  unreadable INTEGER, torn INTEGER
) WITHOUT ROWID;

-- What many calls have in common, kept once.
CREATE TABLE routes (
  route INTEGER PRIMARY KEY, key TEXT UNIQUE, store TEXT, server_name TEXT, tool_name TEXT,
  client TEXT, client_id TEXT, project TEXT, gap TEXT
);

-- A wire call and the transcript's record of it are each other's partner.
CREATE TABLE call_rows (
  seq INTEGER PRIMARY KEY, id TEXT UNIQUE, ts TEXT, route INTEGER, imported INTEGER, partner INTEGER,
  session TEXT, outcome TEXT, duration_ms REAL, result_bytes INTEGER, args_hash TEXT, result_hash TEXT,
  client_call_id TEXT, resources TEXT, notable INTEGER, undoing INTEGER, pruned INTEGER, line TEXT
);
CREATE INDEX calls_by_time ON call_rows (ts);
CREATE INDEX imported_by_time ON call_rows (ts) WHERE imported;
CREATE INDEX calls_by_client_id ON call_rows (client_call_id) WHERE client_call_id IS NOT NULL;
CREATE INDEX undoing_calls ON call_rows (session, ts) WHERE undoing;

CREATE TABLE labels (id TEXT, via TEXT, label TEXT, meant TEXT, ts TEXT, PRIMARY KEY (id, via)) WITHOUT ROWID;

-- One row per contested call. Those in unjudged are waiting for a verdict, or for a new one.
-- A verdict has looked ahead if it asked for the calls of its tool that followed, on any server.
CREATE TABLE verdicts (
  seq INTEGER PRIMARY KEY, ts TEXT, lane TEXT, rivals TEXT, collides_with TEXT, twins TEXT,
  is_write INTEGER, verdict TEXT, meant_server TEXT, evidence TEXT, looked_ahead INTEGER
);
CREATE INDEX verdicts_by_lane ON verdicts (lane, ts) WHERE lane IS NOT NULL;
CREATE TABLE unjudged (seq INTEGER PRIMARY KEY);

-- What has been seen on which server, and which verdicts asked.
CREATE TABLE seen (fact TEXT, server TEXT, PRIMARY KEY (fact, server)) WITHOUT ROWID;
CREATE TABLE asked (fact TEXT, seq INTEGER, PRIMARY KEY (fact, seq)) WITHOUT ROWID;

-- A checkpoint is what the detectors remembered after a call. Findings name the checkpoint they follow.
CREATE TABLE checkpoints (checkpoint INTEGER PRIMARY KEY, ts TEXT, seq INTEGER, state BLOB);
CREATE TABLE findings (
  kind TEXT, ts TEXT, route INTEGER, session TEXT, call_id TEXT, detail TEXT, quote TEXT, checkpoint INTEGER
);
CREATE INDEX findings_by_time ON findings (ts);
CREATE INDEX findings_by_checkpoint ON findings (checkpoint);

-- The sums of each finished local day. See totals.ts.
CREATE TABLE spans (span INTEGER PRIMARY KEY, since TEXT, until TEXT);
CREATE TABLE span_totals (
  span INTEGER REFERENCES spans ON DELETE CASCADE, ts TEXT, route INTEGER, origin TEXT, verdict TEXT,
  meant_server TEXT, rivals TEXT, collides_with TEXT, twins TEXT, is_write INTEGER,
  calls INTEGER, failures INTEGER, result_bytes INTEGER, call_id TEXT, durations TEXT, stopped INTEGER
);
CREATE INDEX totals_by_span ON span_totals (span);`;

export const IS_SHOWN = 'NOT c.pruned AND NOT (c.imported AND c.partner IS NOT NULL)';
export const ORIGIN = "CASE WHEN c.imported THEN 'transcript' WHEN c.partner THEN 'both' ELSE 'wire' END";
export const HAS_FAILED = "outcome IN ('error', 'soft_error', 'unanswered')";
export const WAS_STOPPED = "outcome IN ('blocked', 'rejected')";
/** A wrapper learns its conversation once, when it starts, so the transcript knows better after a `/clear`. */
export const PARTNERS_CONVERSATION = `(
  SELECT json_extract(p.line, '$.conversation_id') FROM call_rows p WHERE p.seq = c.partner AND p.imported)`;

const FIELDS_OF_THE_LINE = `v args_summary exposed_name traceparent request_id catalog_hash masked
  cut media_bytes error_code error_head mismatch created rules format ts_inferred candidates unattributable unknown_server
  unknown_tool prompt`;

// docs/queries.md documents these. They use nothing that a plain sqlite3 shell lacks.
const VIEWS = `
CREATE VIEW calls AS
SELECT c.id, c.ts, r.server_name, r.tool_name, c.outcome, coalesce(v.verdict, 'uncontested') AS verdict,
  c.duration_ms, c.result_bytes, r.client, r.client_id, r.project, c.session, r.store, ${ORIGIN} AS origin,
  v.meant_server, coalesce(v.rivals, '[]') AS rivals, v.collides_with, v.twins, v.is_write,
  coalesce(v.evidence, '[]') AS evidence, r.gap, c.args_hash, c.result_hash, c.client_call_id,
  coalesce(${PARTNERS_CONVERSATION}, json_extract(c.line, '$.conversation_id')) AS conversation_id,
  ${FIELDS_OF_THE_LINE.split(/\s+/)
    .map((field) => `json_extract(c.line, '$.${field}') AS ${field}`)
    .join(', ')}
FROM call_rows c CROSS JOIN routes r USING (route) LEFT JOIN verdicts v USING (seq)
WHERE ${IS_SHOWN};

CREATE VIEW totals AS
SELECT ts, date(ts, 'localtime') AS day, store, server_name, tool_name, client, client_id, project, session,
  origin, gap, verdict, meant_server, rivals, collides_with, twins, is_write,
  1 AS calls, ${HAS_FAILED} AS failures, coalesce(result_bytes, 0) AS result_bytes, id AS call_id,
  CASE WHEN duration_ms IS NULL THEN '[]' ELSE json_array(duration_ms) END AS durations,
  ${WAS_STOPPED} AS stopped
FROM calls;

CREATE VIEW anomalies AS
SELECT kind, ts, server_name, nullif(tool_name, '') AS tool_name, call_id, detail, quote,
  client, client_id, project, session, store
FROM findings CROSS JOIN routes USING (route);`;

export const SCHEMA = `${TABLES}${CONNECTION_SCHEMA}${VIEWS}
INSERT INTO meta VALUES ('build', hex(randomblob(8)));
PRAGMA user_version = ${INDEX_VERSION};`;
