-- Calls to names in collision, writes first, and who got them
SELECT tool_name, server_name, collides_with, sum(calls) AS hits, max(is_write) AS is_write,
  max(call_id) AS call_id, sum(stopped) AS stopped
FROM totals
WHERE collides_with IS NOT NULL
  AND ts >= coalesce(:since, '') AND ts < coalesce(nullif(:until, ''), '9')
  AND coalesce(:server, '') IN ('', server_name) AND coalesce(:tool, '') IN ('', tool_name)
  AND coalesce(:client, '') IN ('', client, client_id) AND coalesce(:project, '') IN ('', project)
  AND coalesce(:session, '') IN ('', session, conversation)
GROUP BY tool_name, server_name, collides_with
ORDER BY is_write DESC, hits DESC, tool_name, server_name, collides_with;
