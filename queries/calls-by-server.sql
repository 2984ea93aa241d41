-- Calls, failures and estimated result tokens per server
SELECT server_name, sum(calls) AS calls, sum(failures) AS errors,
  CAST(round(sum(result_bytes) / 4.0) AS INTEGER) AS result_tokens
FROM totals
WHERE ts >= coalesce(:since, '') AND ts < coalesce(nullif(:until, ''), '9')
  AND coalesce(:server, '') IN ('', server_name) AND coalesce(:tool, '') IN ('', tool_name)
  AND coalesce(:client, '') IN ('', client, client_id) AND coalesce(:project, '') IN ('', project)
  AND coalesce(:session, '') IN ('', session, conversation)
GROUP BY server_name
ORDER BY calls DESC, server_name;
