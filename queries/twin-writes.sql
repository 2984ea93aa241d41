-- Writes addressed to each twin, with SQL judged by its verb
SELECT server_name, twins, tool_name, sum(calls) AS writes, max(call_id) AS call_id
FROM totals
WHERE twins IS NOT NULL AND is_write
  AND ts >= coalesce(:since, '') AND ts < coalesce(nullif(:until, ''), '9')
  AND coalesce(:server, '') IN ('', server_name) AND coalesce(:tool, '') IN ('', tool_name)
  AND coalesce(:client, '') IN ('', client, client_id) AND coalesce(:project, '') IN ('', project)
  AND coalesce(:session, '') IN ('', session, conversation)
GROUP BY server_name, twins, tool_name
ORDER BY writes DESC, server_name, tool_name, twins;
