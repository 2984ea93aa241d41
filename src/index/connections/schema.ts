export const CONNECTION_SCHEMA = `
-- A server that a client had: a wrapper's session, or one server of a transcript's conversation.
CREATE TABLE connection_rows (
  session TEXT, server_name TEXT, store TEXT, imported INTEGER, host TEXT, host_uncertain INTEGER,
  client TEXT, client_id TEXT, project TEXT, source TEXT, source_project TEXT, prefix TEXT,
  server_info TEXT, protocol TEXT, transport TEXT, server_address TEXT, started TEXT, ended TEXT, end_reason TEXT,
  catalog_hash TEXT, complete INTEGER, hidden TEXT, earlier_prefix TEXT, prefix_changed INTEGER,
  PRIMARY KEY (session, server_name)
);
CREATE INDEX connections_by_host ON connection_rows (host, started);
CREATE INDEX connections_by_server ON connection_rows (server_name, started);
CREATE INDEX connections_with_new_prefix ON connection_rows (started) WHERE prefix_changed;
CREATE TABLE connection_catalogs (
  session TEXT, server_name TEXT, entry TEXT, ts TEXT, catalog_hash TEXT, hidden TEXT,
  complete INTEGER
);
CREATE INDEX connection_catalogs_by_session ON connection_catalogs (session, server_name, ts);
CREATE INDEX connection_catalogs_by_entry ON connection_catalogs (entry, ts);
CREATE TABLE catalog_tools (
  catalog_hash TEXT, tool_name TEXT, description_tokens INTEGER, PRIMARY KEY (catalog_hash, tool_name)
) WITHOUT ROWID;

CREATE VIEW connections AS
SELECT session, server_name, CASE WHEN imported THEN 'transcript' ELSE 'wire' END AS origin, started,
  CASE WHEN imported THEN started ELSE ended END AS ended, end_reason, host, host_uncertain, client, client_id,
  project, source, source_project, store, prefix, earlier_prefix, prefix_changed, server_info, protocol,
  transport, catalog_hash, complete, coalesce(hidden, '[]') AS hidden
FROM connection_rows;

CREATE VIEW tools AS SELECT catalog_hash, tool_name, description_tokens FROM catalog_tools;`;
