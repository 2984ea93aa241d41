import { expect, test } from 'vitest';
import { isProvenRead } from '../../../src/model/reads.ts';

const runs = (sql) => isProvenRead({ name: 'execute_sql' }, { sql });

test.each([
  'SELECT count(*) AS deleted_users FROM users WHERE deleted_at IS NOT NULL',
  "select * from log where note = 'update users set x = 1; drop table t';",
  '-- delete these later\nSELECT "update", t.create FROM t',
  "/* report */ WITH days(day, n) AS (SELECT date_trunc('day', ts), count(*) FROM t GROUP BY 1) SELECT * FROM days",
  "SELECT replace(name, 'a', 'b'), price::numeric(10, 2), row_number() OVER (ORDER BY id) FROM t WHERE id IN (1)",
  "SELECT 'it''s' FROM t; SELECT 2",
  'EXPLAIN ANALYZE SELECT 1',
  'SHOW CREATE TABLE users',
  'DESCRIBE users',
  'BEGIN READ ONLY; SELECT DATEPART(day, ts) FROM t; COMMIT',
  'PRAGMA table_info(users)',
])('a protected server is not asked about %j', (sql) => {
  expect(runs(sql)).toBe(true);
});

test.each([
  'UPDATE users SET plan = 1',
  'update public.users as u set plan = 1',
  'SELECT 1; DELETE FROM users',
  'SELECT 1; VACUUM',
  'WITH gone AS (DELETE FROM users RETURNING *) SELECT * FROM gone',
  'SELECT * INTO backup FROM users',
  'EXPLAIN ANALYZE DELETE FROM users',
  'SELECT pg_terminate_backend(42)',
  "SELECT setval('ids', 1)",
  'SELECT billing.charge_everyone()',
  'SELECT "charge everyone"()',
  'CALL cleanup()',
  'COMMIT',
  'PRAGMA user_version = 3',
  "SELECT 'a\\'' ; DROP TABLE users; -- '",
  "SELECT 'a\\'; DROP TABLE users; -- '",
  "SELECT $$'$$; DROP TABLE users; -- '",
  'SELECT 1 /*! ; DROP TABLE users */',
  'SELECT 1 DELETE users',
  'SELECT @@SPID\nKILL 55',
  '',
])('%j does not pass for a read', (sql) => {
  expect(runs(sql)).toBe(false);
});

test.each([
  ['get_commit', {}, undefined, true],
  ['slack_list_channels', {}, undefined, true],
  ['get_workflow_run', {}, undefined, true],
  ['search_issues', { query: 'update the docs' }, undefined, true],
  ['directory_tree', {}, { readOnlyHint: true }, true],
  ['query', { sql: 'SELECT 1' }, { readOnlyHint: false, destructiveHint: true }, true],
  ['search_docs', { query: 'create table' }, undefined, true],
  ['git_status', {}, undefined, true],
  ['describe_replica_set', {}, undefined, true],
  ['directory_tree', {}, undefined, false],
  ['issue_status', { status: 'closed' }, undefined, false],
  ['manage_list', { action: 'delete' }, undefined, false],
  ['alter_view', {}, undefined, false],
  ['list_pop', {}, undefined, false],
  ['fetch_graphql', { query: 'mutation { deleteUser(id: 1) }' }, undefined, false],
  ['fetch', { options: { method: 'DELETE' } }, undefined, false],
  ['get_or_create_user', {}, undefined, false],
  ['list_merge_requests', {}, undefined, true],
  ['get_project_update', {}, undefined, true],
  ['search_replace', {}, undefined, false],
  ['list_item_delete', {}, undefined, false],
  ['view_create', {}, undefined, false],
  ['mark_all_read', {}, undefined, false],
  ['check_out_book', {}, undefined, false],
  ['get_lease', {}, { readOnlyHint: false }, false],
  ['query', { query: 'MATCH (n) DETACH DELETE n' }, undefined, false],
  ['query', { statements: ['DROP TABLE t'] }, undefined, false],
  ['query', { sql: 'DROP TABLE t' }, { readOnlyHint: true }, false],
  ['execute_sql', { query: 'SELECT 1', sql: 'VACUUM' }, undefined, false],
  ['follow_list', {}, undefined, false],
  ['HassListCompleteItem', {}, undefined, false],
  ['prune_logs', {}, undefined, false],
  ['issue_status', { new_status: 'closed' }, undefined, false],
  ['todo_list', { action: 'delete' }, undefined, false],
  ['fetch', { init: { Method: 'DELETE' } }, undefined, false],
  ['schedule_query', { query: 'SELECT 1' }, undefined, false],
  ['snapshot', { sql: 'SELECT 1' }, { destructiveHint: true }, false],
  ['run_query', { query: 'SELECT 1', destination_table: 'prod.b' }, undefined, false],
  ['list_roles_and_permissions', {}, undefined, true],
  ['query-docs', { query: 'create table with policies' }, { readOnlyHint: true }, true],
  ['get_endpoint_schema', { method: 'POST' }, { readOnlyHint: true }, true],
  ['create_view', { sql: 'SELECT 1' }, undefined, false],
  ['fetch', { url: 'https://example.com/a', method: 'DELETE' }, undefined, false],
])('%s with %j and the hints %j is a read: %s', (name, args, annotations, isRead) => {
  expect(isProvenRead({ name, annotations }, args)).toBe(isRead);
});

test.each(["'", '"a', '$a', '[', '/*', 'a(', 'as ', 'a(b,', "e'\\", 'aaaa'])(
  'a huge statement made of %j gets an answer',
  (piece) => {
    for (const times of [20_000, 500_000])
      expect(runs(`select ${piece.repeat(times)}; call x()`)).toBeTypeOf('boolean');
  },
);
