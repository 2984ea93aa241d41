-- Calls to names in collision, writes first, and who got them
SELECT tool_name, server_name, collides_with, count() AS hits, toUInt8(max(is_write)) AS is_write,
  max(id) AS call_id, countIf(outcome IN ('blocked', 'rejected')) AS stopped
FROM calls(since = {since:String}, until = {until:String})
WHERE notEmpty(collides_with)
GROUP BY tool_name, server_name, collides_with
ORDER BY is_write DESC, hits DESC, tool_name, server_name, toJSONString(collides_with);
