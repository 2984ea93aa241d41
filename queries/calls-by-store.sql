-- Calls, failures and verdicts per store
SELECT store, sum(calls) AS calls, sum(failures) AS errors,
  sum(calls * (verdict != 'uncontested')) AS contested,
  sum(calls * (verdict = 'wrong')) AS wrong,
  sum(calls * (verdict = 'suspect')) AS suspect,
  sum(calls * (verdict = 'right')) AS "right",
  sum(calls * (verdict = 'undecided')) AS undecided
FROM totals
WHERE ts >= coalesce(:since, '') AND ts < coalesce(nullif(:until, ''), '9')
  AND coalesce(:server, '') IN ('', server_name) AND coalesce(:tool, '') IN ('', tool_name)
  AND coalesce(:client, '') IN ('', client, client_id) AND coalesce(:project, '') IN ('', project)
  AND coalesce(:session, '') IN ('', session, conversation)
GROUP BY store
ORDER BY calls DESC, store;
