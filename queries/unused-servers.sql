-- Servers that were connected but never called
WITH called AS (
  SELECT DISTINCT server_name, meant_server, collides_with FROM totals
  WHERE ts >= coalesce(:since, '') AND ts < coalesce(nullif(:until, ''), '9')
    AND coalesce(:client, '') IN ('', client, client_id) AND coalesce(:project, '') IN ('', project)
    AND coalesce(:session, '') IN ('', session, conversation)
), wanted AS (
  -- A server whose calls went to another one is hidden or passed over, and not unused.
  SELECT server_name FROM called
  UNION SELECT meant_server FROM called WHERE meant_server IS NOT NULL
  UNION SELECT value FROM called, json_each(collides_with)
)
SELECT server_name, count(*) AS sessions, max(started) AS last_started
FROM connections
WHERE end_reason IS NOT 'start_failed' AND coalesce(:tool, '') = ''
  AND coalesce(ended, '9') >= coalesce(:since, '') AND started < coalesce(nullif(:until, ''), '9')
  AND coalesce(:server, '') IN ('', server_name)
  AND coalesce(:client, '') IN ('', client, client_id) AND coalesce(:project, '') IN ('', project)
  AND coalesce(:session, '') IN ('', session, host)
  AND server_name NOT IN wanted
GROUP BY server_name
ORDER BY server_name;
