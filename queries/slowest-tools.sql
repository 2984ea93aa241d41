-- Tools by their 95th percentile of duration
SELECT server_name, tool_name, count(*) AS calls,
  min(CASE WHEN 100 * place >= 50 * timed THEN duration_ms END) AS p50_ms,
  min(CASE WHEN 100 * place >= 95 * timed THEN duration_ms END) AS p95_ms,
  max(duration_ms) AS max_ms,
  -- Only a wrapper times the server alone. A client's own record includes any wait for the user's approval.
  CASE WHEN max(origin = 'transcript') THEN 'waits for approval' END AS includes
FROM (
  SELECT server_name, tool_name, duration_ms, origin,
    row_number() OVER (PARTITION BY server_name, tool_name ORDER BY duration_ms) AS place,
    count(*) OVER (PARTITION BY server_name, tool_name) AS timed
  FROM calls
  WHERE duration_ms IS NOT NULL
    AND ts >= coalesce(:since, '') AND ts < coalesce(nullif(:until, ''), '9')
    AND coalesce(:server, '') IN ('', server_name) AND coalesce(:tool, '') IN ('', tool_name)
    AND coalesce(:client, '') IN ('', client, client_id) AND coalesce(:project, '') IN ('', project)
    AND coalesce(:session, '') IN ('', session, conversation)
)
GROUP BY server_name, tool_name
ORDER BY p95_ms DESC, server_name, tool_name;
