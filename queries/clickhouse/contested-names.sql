-- Who answers each contested name, by verdict
SELECT tool_name, server_name, rivals, count() AS calls,
  countIf(verdict = 'wrong') AS wrong,
  countIf(verdict = 'suspect') AS suspect,
  countIf(verdict = 'right') AS "right",
  countIf(verdict = 'undecided') AS undecided
FROM calls(since = {since:String}, until = {until:String})
WHERE verdict != 'uncontested'
GROUP BY tool_name, server_name, rivals
ORDER BY tool_name, calls DESC, server_name, toJSONString(rivals);
