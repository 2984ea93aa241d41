-- Verdicts per day, with the bounds of the true rate
SELECT day, count() AS calls,
  countIf(notEmpty(collides_with)) AS collision_hits,
  countIf(verdict != 'uncontested') AS contested,
  countIf(verdict = 'wrong') AS wrong,
  countIf(verdict = 'suspect') AS suspect,
  countIf(verdict = 'right') AS "right",
  countIf(verdict = 'undecided') AS undecided,
  wrong / nullIf(contested, 0) AS rate_low,
  (contested - "right") / nullIf(contested, 0) AS rate_high,
  countIf(verdict = 'undecided' AND evidence[1].verdict = 'right') AS likely_right
FROM calls(since = {since:String}, until = {until:String})
GROUP BY day
ORDER BY day;
