-- Calls, failures and estimated result tokens per day of the session's time zone
SELECT day, count() AS calls, countIf(failed) AS errors,
  intDiv(sum(coalesce(result_bytes, 0)) + 2, 4) AS result_tokens
FROM calls(since = {since:String}, until = {until:String})
GROUP BY day
ORDER BY day;
