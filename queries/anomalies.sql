-- Anomalies by kind, server and tool, with the latest 20 calls
SELECT kind, server_name, tool_name, count,
  (SELECT json_group_array(value ->> 1) FROM (SELECT value FROM json_each(calls) ORDER BY value DESC LIMIT 20))
    AS call_ids,
  last_seen, detail, quote, json_array_length(calls) AS calls
FROM (
  SELECT kind, server_name, tool_name, count(*) AS count,
    json_group_array(json_array(ts, call_id)) FILTER (WHERE call_id IS NOT NULL) AS calls,
    -- With one max(), SQLite takes the other two from the latest row.
    max(ts) AS last_seen, detail, quote
  FROM anomalies
  WHERE ts >= coalesce(:since, '') AND ts < coalesce(nullif(:until, ''), '9')
    AND coalesce(:server, '') IN ('', server_name) AND coalesce(:tool, '') IN ('', tool_name)
    AND coalesce(:client, '') IN ('', client, client_id) AND coalesce(:project, '') IN ('', project)
    AND coalesce(:session, '') IN ('', session, conversation)
  GROUP BY kind, server_name, tool_name
)
ORDER BY count DESC, kind, server_name, tool_name;
