-- Estimated tokens per server: its tool list, and its results
WITH listed AS (
  -- A transcript may give only the tools' names, so the latest list with schemas comes first.
  SELECT server_name, catalog_hash,
    max((catalog_hash IN (SELECT catalog_hash FROM tools WHERE description_tokens IS NOT NULL)) || started)
  FROM connections
  WHERE catalog_hash IS NOT NULL
    AND coalesce(ended, '9') >= coalesce(:since, '') AND started < coalesce(nullif(:until, ''), '9')
    AND coalesce(:server, '') IN ('', server_name)
    AND coalesce(:client, '') IN ('', client, client_id) AND coalesce(:project, '') IN ('', project)
    AND coalesce(:session, '') IN ('', session, host)
  GROUP BY server_name
), costs AS (
  SELECT server_name, description_tokens, 0 AS calls, 0 AS result_bytes
  FROM listed JOIN tools USING (catalog_hash)
  WHERE coalesce(:tool, '') IN ('', tool_name)
  UNION ALL
  SELECT server_name, NULL, calls, result_bytes FROM totals
  WHERE ts >= coalesce(:since, '') AND ts < coalesce(nullif(:until, ''), '9')
    AND coalesce(:server, '') IN ('', server_name) AND coalesce(:tool, '') IN ('', tool_name)
    AND coalesce(:client, '') IN ('', client, client_id) AND coalesce(:project, '') IN ('', project)
    AND coalesce(:session, '') IN ('', session, conversation)
)
SELECT server_name, sum(description_tokens) AS description_tokens, sum(calls) AS calls,
  CAST(round(sum(result_bytes) / 4.0) AS INTEGER) AS result_tokens
FROM costs
GROUP BY server_name
ORDER BY result_tokens DESC, server_name;
