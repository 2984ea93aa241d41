-- Who answers each contested name, by verdict
SELECT tool_name, server_name, rivals, sum(calls) AS calls,
  sum(calls * (verdict = 'wrong')) AS wrong,
  sum(calls * (verdict = 'suspect')) AS suspect,
  sum(calls * (verdict = 'right')) AS "right",
  sum(calls * (verdict = 'undecided')) AS undecided
FROM totals
WHERE verdict != 'uncontested'
  AND ts >= coalesce(:since, '') AND ts < coalesce(nullif(:until, ''), '9')
  AND coalesce(:server, '') IN ('', server_name) AND coalesce(:tool, '') IN ('', tool_name)
  AND coalesce(:client, '') IN ('', client, client_id) AND coalesce(:project, '') IN ('', project)
  AND coalesce(:session, '') IN ('', session, conversation)
GROUP BY tool_name, server_name, rivals
ORDER BY tool_name, calls DESC, server_name, rivals;
