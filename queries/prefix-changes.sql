-- When a server started with another prefix than before
SELECT started AS ts, server_name, earlier_prefix, prefix
FROM connections
WHERE prefix_changed AND started >= coalesce(:since, '')
  AND coalesce(ended, '9') >= coalesce(:since, '') AND started < coalesce(nullif(:until, ''), '9')
  AND coalesce(:server, '') IN ('', server_name)
  AND coalesce(:client, '') IN ('', client, client_id) AND coalesce(:project, '') IN ('', project)
  AND coalesce(:session, '') IN ('', session, host)
ORDER BY started, server_name;
