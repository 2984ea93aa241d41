-- The 50 biggest results
SELECT id, ts, server_name, tool_name, result_bytes,
  CAST(round(result_bytes / 4.0) AS INTEGER) AS result_tokens
FROM calls
WHERE result_bytes IS NOT NULL
  AND ts >= coalesce(:since, '') AND ts < coalesce(nullif(:until, ''), '9')
  AND coalesce(:server, '') IN ('', server_name) AND coalesce(:tool, '') IN ('', tool_name)
  AND coalesce(:client, '') IN ('', client, client_id) AND coalesce(:project, '') IN ('', project)
  AND coalesce(:session, '') IN ('', session, conversation)
ORDER BY result_bytes DESC, ts, id
LIMIT 50;
