-- Tools by their 95th percentile of duration
-- Levels a hair under 0.5 and 0.95 give the nearest rank, as in SQLite.
SELECT server_name, tool_name, count() AS calls,
  quantileExact(0.499999999999)(duration_ms) AS p50_ms,
  quantileExact(0.949999999999)(duration_ms) AS p95_ms,
  max(duration_ms) AS max_ms,
  if(max(origin = 'transcript'), 'waits for approval', NULL) AS includes
FROM calls(since = {since:String}, until = {until:String})
WHERE duration_ms IS NOT NULL
GROUP BY server_name, tool_name
ORDER BY p95_ms DESC, server_name, tool_name;
