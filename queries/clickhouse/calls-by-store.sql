-- Calls, failures and verdicts per store
SELECT store, count() AS calls, countIf(failed) AS errors,
  countIf(verdict != 'uncontested') AS contested,
  countIf(verdict = 'wrong') AS wrong,
  countIf(verdict = 'suspect') AS suspect,
  countIf(verdict = 'right') AS "right",
  countIf(verdict = 'undecided') AS undecided
FROM calls(since = {since:String}, until = {until:String})
GROUP BY store
ORDER BY calls DESC, store;
