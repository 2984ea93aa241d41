-- Wrong and suspect calls by tool, server and intended server
SELECT tool_name, server_name, meant_server,
  sum(calls * (verdict = 'wrong')) AS wrong,
  sum(calls * (verdict = 'suspect')) AS suspect,
  max(is_write) AS is_write,
  coalesce(max(CASE WHEN verdict = 'wrong' THEN call_id END), max(call_id)) AS call_id,
  sum(stopped * (verdict = 'wrong')) AS stopped
FROM totals
WHERE verdict IN ('wrong', 'suspect')
  AND ts >= coalesce(:since, '') AND ts < coalesce(nullif(:until, ''), '9')
  AND coalesce(:server, '') IN ('', server_name) AND coalesce(:tool, '') IN ('', tool_name)
  AND coalesce(:client, '') IN ('', client, client_id) AND coalesce(:project, '') IN ('', project)
  AND coalesce(:session, '') IN ('', session, conversation)
GROUP BY tool_name, server_name, meant_server
ORDER BY wrong DESC, suspect DESC, tool_name, server_name, meant_server;
