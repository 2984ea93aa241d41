// The tables of observations and calls, and the documented views of them.

export const CALL_TABLES = `
-- A tool of a server, as one client calls it. Many calls share one.
CREATE TABLE call_targets (
  target INTEGER PRIMARY KEY, key TEXT UNIQUE, store TEXT, server_name TEXT, tool_name TEXT,
  client TEXT, client_id TEXT, attribution_gap TEXT
);
-- Every project that has a call.
CREATE TABLE projects (project TEXT PRIMARY KEY) WITHOUT ROWID;

-- One source's record of a call. A pruned one is kept only because a later call's verdict rests on it.
CREATE TABLE observations (
  seq INTEGER PRIMARY KEY, id TEXT UNIQUE, source TEXT, ts TEXT, ts_inferred INTEGER, target INTEGER, project TEXT,
  session TEXT, conversation TEXT, conversation_id TEXT, outcome TEXT, duration_ms REAL, waited_ms REAL, result_bytes INTEGER,
  args_hash TEXT, result_hash TEXT, client_call_id TEXT, resources TEXT, candidates TEXT, format TEXT,
  is_masked INTEGER, has_request INTEGER, has_mismatch INTEGER, unknown TEXT, rule_server TEXT, undoing INTEGER,
  pruned INTEGER,
  guard TEXT,
  -- The observation that it was matched to, and how. merged_into is the one that is its call's record, if not itself.
  matched_to INTEGER, matched_by TEXT, merged_into INTEGER,
  call INTEGER AS (coalesce(merged_into, seq)),
  line TEXT
);
CREATE INDEX observations_by_call ON observations (call);
CREATE INDEX guarded_observations ON observations (call) WHERE guard IS NOT NULL;
CREATE INDEX observations_by_time ON observations (source, ts);
CREATE INDEX observations_by_client_id ON observations (client_call_id, ts) WHERE client_call_id IS NOT NULL;
CREATE INDEX observations_by_format ON observations (format, session) WHERE format IS NOT NULL;

-- One row per call. analysis/matching/fields.ts says which observation each field comes from. A call has the seq,
-- id and line of the observation that is its record, and first_seq is that of the first to be indexed.
-- The addressed columns are set where the client's side and another source both saw the call.
-- is_outdated says that a later line has replaced one of its observations, so that it must be grouped again.
CREATE TABLE call_rows (
  seq INTEGER PRIMARY KEY, first_seq INTEGER, id TEXT, ts TEXT, target INTEGER, sources TEXT, origin TEXT,
  project TEXT, session TEXT, conversation TEXT, conversation_id TEXT,
  addressed_target INTEGER, addressed_project TEXT, addressed_session TEXT,
  request_from INTEGER, outcome TEXT, duration_ms REAL, waited_ms REAL, result_bytes INTEGER, args_hash TEXT, result_hash TEXT,
  client_call_id TEXT, resources TEXT, has_mismatch INTEGER, unknown TEXT, rule_server TEXT, undoing INTEGER,
  pruned INTEGER, is_outdated INTEGER DEFAULT 0
);
CREATE INDEX calls_by_time ON call_rows (ts);
CREATE INDEX calls_by_conversation ON call_rows (conversation, ts) WHERE conversation IS NOT NULL;
CREATE INDEX undoing_calls ON call_rows (session, ts) WHERE undoing;

CREATE TABLE labels (id TEXT, via TEXT, label TEXT, meant TEXT, ts TEXT, PRIMARY KEY (id, via)) WITHOUT ROWID;
-- What the user's model said of a call. See model/judgement.ts.
CREATE TABLE judgements (id TEXT PRIMARY KEY, verdict TEXT, meant TEXT, why TEXT, ts TEXT) WITHOUT ROWID;

-- One row per contested call. host_server_tool finds the like calls that a rival got around the same time, and
-- looked_ahead says that the verdict rests on which of them followed.
CREATE TABLE verdicts (
  seq INTEGER PRIMARY KEY, ts TEXT, host_server_tool TEXT, rivals TEXT, collides_with TEXT, twins TEXT,
  is_write INTEGER, verdict TEXT, meant_server TEXT, evidence TEXT, looked_ahead INTEGER
);
CREATE INDEX verdicts_by_tool ON verdicts (host_server_tool, ts) WHERE host_server_tool IS NOT NULL;
-- The calls that are waiting for a verdict, or for a new one.
CREATE TABLE verdict_queue (seq INTEGER PRIMARY KEY);

-- What calls have shown about servers, such as that a repo exists on one, and the verdicts that depend on it.
-- ts is when a fact was first shown.
CREATE TABLE server_facts (fact TEXT, server TEXT, ts TEXT, PRIMARY KEY (fact, server)) WITHOUT ROWID;
CREATE INDEX facts_by_time ON server_facts (ts);
CREATE TABLE verdict_dependencies (fact TEXT, seq INTEGER, PRIMARY KEY (fact, seq)) WITHOUT ROWID;`;

/** Follows `call_rows` in a query, and adds the column `line`: the call's record as it stands in the log. */
export const JOIN_LINE = 'LEFT JOIN (SELECT seq, line FROM observations) USING (seq)';

/** The conversation of the call `c`. Where only a wrapper saw it, the run of its client stands in for one. */
export const CONVERSATION = `coalesce(c.conversation,
  (SELECT host FROM connection_rows r WHERE r.session = c.session AND NOT imported))`;

/** The account of the call `c`. Only a hook is told it. */
export const ACCOUNT = `iif(instr(c.sources, 'hook'),
  (SELECT json_extract(line, '$.account') FROM observations WHERE call = c.seq AND +source = 'hook'), NULL)`;

const FIELDS_OF_THE_LINE = `v args_summary exposed_name traceparent request_id catalog_hash masked
  cut media_bytes error_code error_head mismatch created rules format ts_inferred candidates unattributable unknown_server
  unknown_tool prompt`;

// docs/queries.md documents these. They use nothing that a plain sqlite3 shell lacks.
export const CALL_VIEWS = `
CREATE VIEW calls AS
SELECT c.id, c.ts, t.server_name, t.tool_name, c.outcome, coalesce(v.verdict, 'uncontested') AS verdict,
  c.duration_ms, c.result_bytes, t.client, t.client_id, c.project, c.session, t.store, c.origin,
  v.meant_server, coalesce(v.rivals, '[]') AS rivals, v.collides_with, v.twins, v.is_write,
  coalesce(v.evidence, '[]') AS evidence, t.attribution_gap AS gap, c.args_hash, c.result_hash, c.client_call_id,
  c.conversation_id,
  ${FIELDS_OF_THE_LINE.split(/\s+/)
    .map((field) => `json_extract(line, '$.${field}') AS ${field}`)
    .join(', ')},
  ${ACCOUNT} AS account, c.sources, ${CONVERSATION} AS conversation
FROM call_rows c CROSS JOIN call_targets t USING (target) LEFT JOIN verdicts v USING (seq) ${JOIN_LINE}
WHERE NOT c.pruned;

-- Beside min(), SQLite takes the plain columns from the same row, which is the conversation's first call.
CREATE VIEW conversations AS
SELECT conversation AS id, client, client_id, project, store, min(ts) AS started, ended
FROM (SELECT conversation, client, client_id, project, store, ts, max(ts) OVER (PARTITION BY conversation) AS ended FROM calls)
WHERE conversation IS NOT NULL GROUP BY conversation;`;
