-- Wrong and suspect calls by tool, server and intended server
SELECT tool_name, server_name, meant_server,
  countIf(verdict = 'wrong') AS wrong,
  countIf(verdict = 'suspect') AS suspect,
  toUInt8(max(is_write)) AS is_write,
  if(wrong > 0, maxIf(id, verdict = 'wrong'), max(id)) AS call_id,
  countIf(verdict = 'wrong' AND outcome IN ('blocked', 'rejected')) AS stopped
FROM calls(since = {since:String}, until = {until:String})
WHERE verdict IN ('wrong', 'suspect')
GROUP BY tool_name, server_name, meant_server
ORDER BY wrong DESC, suspect DESC, tool_name, server_name, meant_server NULLS FIRST;
