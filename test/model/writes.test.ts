import { expect, test } from 'vitest';
import { findAllResources, findResources } from '../../src/model/resources.ts';
import { coversCall } from '../../src/model/rule.ts';
import { isWriteWith } from '../../src/model/writes.ts';

test.each([
  ['query', { sql: 'UPDATE users u JOIN orders o ON o.user = u.id SET u.plan = 1' }],
  ['query', { sql: 'DELETE u FROM users u JOIN orders o ON o.user = u.id' }],
  ['query', { sql: 'DO $$ BEGIN PERFORM wipe(); END $$' }],
  ['query', { sql: 'CALL cleanup()' }],
  ['query', { sql: 'DROP POLICY own ON users' }],
  ['query', { sql: 'SELECT * INTO backup FROM users' }],
  ['graphql', { query: 'mutation Close($id: ID!) { close(id: $id) }' }],
  ['api_request', { method: 'DELETE' }],
  ['kubectl_rollout', { subCommand: 'restart' }],
  ['query', { sql: "COPY users FROM '/tmp/users.csv'" }],
  ['create_view', { sql: 'SELECT * FROM users' }],
  ['delete_memories', { query: 'with Anna' }],
  ['hdel', {}],
  ['resolve_issue', {}],
  ['draft_email', {}],
])('%s with %j is not taken for a read', (name, args) => {
  expect(isWriteWith({ name }, args)).toBe(true);
});

test.each([
  ['search_issues', { query: 'grant access fails' }],
  ['list_requests', { method: 'DELETE', action: 'delete' }],
  ['manage_issues', { action: 'list' }],
  ['resolve-library-id', {}],
  ['draft_list', {}],
  ['query', { sql: 'SELECT updated, deleted FROM sets' }],
])('%s with %j is not taken for a write', (name, args) => {
  expect(isWriteWith({ name }, args)).toBe(false);
});

const isAbout = (about, args) => coversCall({ about: [about] }, { resources: () => findAllResources(args) });

test.each([
  ['table users', { sql: 'DELETE FROM public.users' }],
  ['table users', { sql: 'TRUNCATE users' }],
  ['table users', { sql: 'DELETE FROM [dbo].[users]' }],
  ['table users', { sql: 'DELETE FROM `my-project.shop.users`' }],
  ['table users', { sql: 'DELETE users WHERE id = 4' }],
  ['table users', { sql: 'CREATE TABLE users(id int)' }],
  ['table users', { sql: 'DROP TABLE orders, users' }],
  ['table users', { sql: 'BEGIN; DELETE FROM users; COMMIT;' }],
  ['table users', { sql: "-- it's old\nDELETE FROM users" }],
  ['table users', { sql: 'MERGE INTO users USING fresh ON true' }],
  ['table users', { project_id: 'abcd', query: 'DELETE FROM users' }],
  ['path /srv/www', { source: '/tmp/a', destination: '/srv/www/a' }],
  ['path /srv/www', { paths: ['/srv/www/a'] }],
  ['path /srv/www', { path: '/srv/app/../www/a', project: 'site' }],
  ['repo acme/site', { repo_owner: 'acme', repo_name: 'site' }],
  ['owner acme', { organization: 'acme', name: 'site' }],
])('a rule about the %s does not miss %j', (about, args) => {
  expect(isAbout(about, args)).toBe(true);
  expect(isAbout(`${about}2`, args)).toBe(false);
});

test.each([
  'INSERT INTO aufträge VALUES (1) ON CONFLICT (id) DO UPDATE SET paid = 1',
  'SELECT * FROM aufträge FOR UPDATE SKIP LOCKED',
  'SELECT EXTRACT(year FROM created_at) FROM aufträge WHERE a IS DISTINCT FROM b',
])('no keyword or column of %j is taken for a table', (sql) => {
  expect(findResources({ sql })).toEqual(['table aufträge']);
});
