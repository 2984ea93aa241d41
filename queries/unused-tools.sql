-- Tools that were offered but never called
WITH offered AS (
  SELECT DISTINCT server_name, catalog_hash, hidden FROM connections
  WHERE coalesce(ended, '9') >= coalesce(:since, '') AND started < coalesce(nullif(:until, ''), '9')
    AND coalesce(:server, '') IN ('', server_name)
    AND coalesce(:client, '') IN ('', client, client_id) AND coalesce(:project, '') IN ('', project)
    AND coalesce(:session, '') IN ('', session, host)
), used AS (
  SELECT DISTINCT server_name, tool_name FROM totals
  WHERE ts >= coalesce(:since, '') AND ts < coalesce(nullif(:until, ''), '9')
    AND coalesce(:server, '') IN ('', server_name) AND coalesce(:tool, '') IN ('', tool_name)
    AND coalesce(:client, '') IN ('', client, client_id) AND coalesce(:project, '') IN ('', project)
    AND coalesce(:session, '') IN ('', session, conversation)
)
SELECT server_name, tool_name, max(description_tokens) AS description_tokens
FROM offered JOIN tools USING (catalog_hash)
WHERE coalesce(:tool, '') IN ('', tool_name)
  AND tool_name NOT IN (SELECT value FROM json_each(hidden))
  AND (server_name, tool_name) NOT IN used
GROUP BY server_name, tool_name
ORDER BY server_name, tool_name;
