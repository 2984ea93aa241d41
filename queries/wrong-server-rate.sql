-- Verdicts per local day, with the bounds of the true rate
SELECT day, calls, collision_hits, contested, wrong, suspect, "right", undecided,
  1.0 * wrong / nullif(contested, 0) AS rate_low,
  1.0 * (contested - "right") / nullif(contested, 0) AS rate_high,
  likely_right
FROM (
  SELECT day, sum(calls) AS calls,
    sum(calls * (collides_with IS NOT NULL)) AS collision_hits,
    sum(calls * (verdict != 'uncontested')) AS contested,
    sum(calls * (verdict = 'wrong')) AS wrong,
    sum(calls * (verdict = 'suspect')) AS suspect,
    sum(calls * (verdict = 'right')) AS "right",
    sum(calls * (verdict = 'undecided')) AS undecided,
    sum(likely_right) AS likely_right
  FROM totals
  WHERE ts >= coalesce(:since, '') AND ts < coalesce(nullif(:until, ''), '9')
    AND coalesce(:server, '') IN ('', server_name) AND coalesce(:tool, '') IN ('', tool_name)
    AND coalesce(:client, '') IN ('', client, client_id) AND coalesce(:project, '') IN ('', project)
    AND coalesce(:session, '') IN ('', session, conversation)
  GROUP BY day
)
ORDER BY day;
