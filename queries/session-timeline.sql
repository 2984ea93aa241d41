-- One session's calls in order (by default the latest session)
WITH matching AS NOT MATERIALIZED (
  SELECT * FROM calls
  WHERE ts >= coalesce(:since, '') AND ts < coalesce(nullif(:until, ''), '9')
    AND coalesce(:server, '') IN ('', server_name) AND coalesce(:tool, '') IN ('', tool_name)
    AND coalesce(:client, '') IN ('', client, client_id) AND coalesce(:project, '') IN ('', project)
    AND coalesce(:session, '') IN ('', session, conversation)
)
SELECT ts, id, server_name, tool_name, outcome, verdict, duration_ms, args_summary
FROM matching
WHERE coalesce(:session, '') != '' OR session IS (SELECT session FROM matching ORDER BY ts DESC LIMIT 1)
ORDER BY ts, length(id), id;
