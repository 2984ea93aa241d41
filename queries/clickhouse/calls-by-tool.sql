-- Calls, failures and estimated result tokens per tool
SELECT server_name, tool_name, count() AS calls, countIf(failed) AS errors,
  intDiv(sum(coalesce(result_bytes, 0)) + 2, 4) AS result_tokens
FROM calls(since = {since:String}, until = {until:String})
GROUP BY server_name, tool_name
ORDER BY calls DESC, server_name, tool_name;
