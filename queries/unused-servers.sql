-- Servers that were connected but never called
SELECT server_name, count(*) AS sessions, max(started) AS last_started
FROM connections
WHERE end_reason IS NOT 'start_failed' AND coalesce(:tool, '') = ''
  AND coalesce(ended, '9') >= coalesce(:since, '') AND started < coalesce(nullif(:until, ''), '9')
  AND coalesce(:server, '') IN ('', server_name)
  AND coalesce(:client, '') IN ('', client, client_id) AND coalesce(:project, '') IN ('', project)
  AND coalesce(:session, '') IN ('', session)
  AND server_name NOT IN (
    SELECT server_name FROM totals
    WHERE ts >= coalesce(:since, '') AND ts < coalesce(nullif(:until, ''), '9')
      AND coalesce(:server, '') IN ('', server_name) AND coalesce(:tool, '') IN ('', tool_name)
      AND coalesce(:client, '') IN ('', client, client_id) AND coalesce(:project, '') IN ('', project)
      AND coalesce(:session, '') IN ('', session)
  )
GROUP BY server_name
ORDER BY server_name;
