-- Failed calls by tool, outcome and error
SELECT server_name, tool_name, outcome, count(*) AS calls, max(ts) AS last_seen, id AS call_id, error_head
FROM calls
WHERE outcome IN ('error', 'soft_error', 'unanswered')
  AND ts >= coalesce(:since, '') AND ts < coalesce(nullif(:until, ''), '9')
  AND coalesce(:server, '') IN ('', server_name) AND coalesce(:tool, '') IN ('', tool_name)
  AND coalesce(:client, '') IN ('', client, client_id) AND coalesce(:project, '') IN ('', project)
  AND coalesce(:session, '') IN ('', session, conversation)
GROUP BY server_name, tool_name, outcome, error_head
ORDER BY calls DESC, server_name, tool_name, outcome, error_head;
