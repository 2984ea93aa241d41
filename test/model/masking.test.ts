import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { describeArgs } from '../../src/model/args.ts';
import { knownSecrets } from '../../src/model/privacy/known-secrets.ts';
import { maskText } from '../../src/model/privacy/mask.ts';
import { describeResult } from '../../src/model/result.ts';
import { hashWith } from '../../src/store/hash-key.ts';

const privacy = { hash: hashWith('key'), secrets: [], args: 'summary' };
const fieldsOf = (args, more = {}) => describeArgs(args, { ...privacy, ...more }).fields;
const SECRET = 'hunter2Zq9';
// Built from parts, so that no scanner takes this file for a leak.
const token = (prefix, length = 36) => prefix + 'aB3dE5gH7jK9'.repeat(6).slice(0, length);

describe('a secret does not survive', () => {
  test.each([
    'password',
    'db_password',
    'newPassword',
    'password_confirmation',
    'apiKey',
    'api_key',
    'APIKEY',
    'X-API-Key',
    'token',
    'access_token',
    'refreshToken',
    'client_secret',
    'secretAccessKey',
    'private_key_pem',
    'Authorization',
    'cookie',
    'pin',
    'STRIPE_KEY',
    'card_number',
    'パスワード',
  ])('under the key %s, at any depth', (key) => {
    const fields = fieldsOf({ [key]: SECRET, nested: [{ [key]: { inner: 123456 } }] });
    expect(fields.args_summary).toEqual({ [key]: '[masked]', nested: [{ [key]: { inner: '[masked]' } }] });
    expect(fields.masked.sort()).toEqual([key, 'nested'].sort());
  });

  test.each([
    `postgres://app:${SECRET}@db.example.com:5432/app`,
    `redis://:${SECRET}@cache`,
    `mysql://root:p@ss${SECRET}@db/app`,
    `amqp://guest:a/b${SECRET}@queue`,
    `https://example.com/x?page=2&access_token=${SECRET}&q=1`,
    `https://example.com/cb#id_token=${SECRET}`,
    `https://bucket.example.com/a?X-Amz-Signature=${SECRET}`,
    `https://example.com/?next=https://a.example/?token=${SECRET}`,
    `https://example.com/?next=https%3A%2F%2Fa.example%2F%3Ftoken%3D${SECRET}`,
    `Authorization: Bearer ${SECRET}`,
    `Cookie: theme=dark; sid=${SECRET}`,
    `curl -H "Authorization: token ${SECRET}" https://example.com`,
    `curl -H 'X-Api-Key: ${SECRET}' https://example.com`,
    `curl -s -u admin:${SECRET} https://example.com`,
    `mysql -u root -p${SECRET} app`,
    `sshpass -p ${SECRET} ssh host`,
    `deploy --token ${SECRET} --yes`,
    `deploy --api-key="a b ${SECRET}"`,
    `java -Ddb.password=${SECRET} -jar app.jar`,
    `aws configure set aws_secret_access_key ${SECRET}`,
    `docker run -e DB_PASSWORD=${SECRET} app`,
    `PGPASSWORD=${SECRET} psql -h db`,
    `export GITHUB_TOKEN='${SECRET}'`,
    `DEBUG=1\r\nDB_PASS=two words ${SECRET}\r\nPORT=80`,
    `db:\n  password: two words ${SECRET}\n  port: 80`,
    `Server=db;User Id=sa;Password=${SECRET};`,
    `ALTER USER app WITH PASSWORD 'it''s ${SECRET}'`,
    `CREATE USER app IDENTIFIED BY '${SECRET}'`,
    `UPDATE users SET password = '${SECRET}' WHERE id = 1`,
    `UPDATE users SET password_hash = crypt('${SECRET}', gen_salt('bf'))`,
    `INSERT INTO users (name, password) VALUES ('a, b', 'x'), ('c', '${SECRET}')`,
    `{"user":"a","password":"x\\"y ${SECRET}"}`,
    `{"credentials":{"user":"a","value":"${SECRET}"}}`,
    `[{"name":"API_TOKEN","value":"${SECRET}"}]`,
    JSON.stringify(JSON.stringify({ api_key: SECRET })),
    `{'secret': '${SECRET}'}`,
    `<password>${SECRET}</password>`,
    `my password is ${SECRET}`,
    `-----BEGIN RSA PRIVATE KEY-----\n${SECRET}\n-----END RSA PRIVATE KEY-----`,
    `https://hooks.slack.com/services/T0/B0/${SECRET}`,
  ])('inside the text %s', (text) => {
    expect(maskText(text)).not.toContain(SECRET);
    expect(maskText(text)).toContain('[masked]');
  });

  test.each([
    token('ghp_'),
    token('github_pat_', 60),
    token('glpat-', 20),
    token('xoxb-'),
    token('sk-', 48),
    token('sk-ant-api03-'),
    token('sk_live_', 24),
    token('AIza', 35),
    token('npm_'),
    `AKIA${'IOSFODNN7EXAMPLE'}`,
    `${token('eyJ', 20)}.${token('eyJ', 30)}.${token('', 30)}`,
  ])('by its shape: %s', (secret) => {
    expect(maskText(`use ${secret} here`)).toBe('use [masked] here');
    expect(JSON.stringify(fieldsOf({ [secret]: 1 }))).not.toContain(secret);
  });

  test('as the value of a named pair or after a flag in a list', () => {
    const args = {
      env: [{ name: 'API_TOKEN', value: SECRET }],
      argv: ['run', '--password', 'abc', '-v'],
      header: ['X-Auth-Token', 'xyz'],
    };
    expect(fieldsOf(args).args_summary).toEqual({
      env: [{ name: 'API_TOKEN', value: '[masked]' }],
      argv: ['run', '--password', '[masked]', '-v'],
      header: ['X-Auth-Token', '[masked]'],
    });
  });

  test('in part, wherever the cut falls', () => {
    const secret = token('ghp_');
    const padding = fc.oneof(fc.integer({ min: 150, max: 210 }), fc.integer({ min: 16_330, max: 16_400 }));
    fc.assert(
      fc.property(
        padding,
        fc.constantFrom('x ', 'token=aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa '),
        (length, filler) => {
          const text = `${filler.repeat(length).slice(0, length)} ${secret} ${'y '.repeat(20_000)}`;
          expect(fieldsOf({ text }).args_summary.text).not.toMatch(/ghp_a|aB3d/);
        },
      ),
    );
  });

  test('when another argument or an error repeats it', () => {
    const args = describeArgs({ password: SECRET, note: `try ${SECRET}` }, privacy);
    const result = describeResult({ text: `login failed for ${SECRET}`, flagged: true }, args, privacy);
    expect(args.fields.args_summary.note).toBe('try [masked]');
    expect(result.error_head).toBe('login failed for [masked]');
  });

  test('in the hash of the arguments', () => {
    expect(fieldsOf({ pin: 123456, user: 'a' }).args_hash).toBe(
      fieldsOf({ user: 'a', pin: 654321 }).args_hash,
    );
    expect(fieldsOf({ user: 'a' }).args_hash).not.toBe(fieldsOf({ user: 'b' }).args_hash);
    expect(fieldsOf({ user: 'a' }).args_hash).not.toBe(
      fieldsOf({ user: 'a' }, { hash: hashWith('other') }).args_hash,
    );
  });

  test("when it is in the server's environment or arguments", () => {
    const env = {
      MY_TOKEN: 'CANARY-1',
      DATABASE_URL: 'postgres://u:CANARY%402@h/d',
      PWD: '/srv/app',
      REGION: 'eu-west-1',
    };
    const secrets = knownSecrets(env, [
      '-e',
      'KEY=CANARY-3',
      '--api-key',
      'CANARY-4',
      'https://h/?key=CANARY-5',
      '--port',
      '8080',
    ]);
    const text = 'CANARY-1 CANARY@2 CANARY%402 CANARY-3 CANARY-4 CANARY-5 /srv/app eu-west-1 8080';
    expect(maskText(text, secrets)).toBe(`${'[masked] '.repeat(6)}/srv/app eu-west-1 8080`);
  });
});

test('identifiers stay whole', () => {
  const args = {
    key: 'reports/2026/q4.csv',
    Key: 'a/b',
    issue_key: 'ENG-12',
    sha: '3f786850e387550fdab836ed7e6dc881de23001b',
    id: '123e4567-e89b-12d3-a456-426614174000',
    max_tokens: 4096,
    page_token: 'CiAKGjBpNDd2Nmp2',
    secret_name: 'prod/db',
    author: 'someone',
    path: `/Users/me/書類/${'請求書 '.repeat(80)}.pdf`,
    url: `https://example.com:8080/a/b@v2/${'reports/'.repeat(50)}q4.csv?q=tax+return&page=2`,
    branch: 'task-sk-1234-fix-the-login-page',
    query: 'how does the bearer token flow work in Basic authentication',
    sql: 'SELECT key, token_count FROM passwords WHERE id = 7',
    remote: 'git@example.com:acme/app.git',
    big: 12345678901234567890n,
    require_password: true,
  };
  expect(fieldsOf(args)).toMatchObject({ args_summary: args, masked: undefined, cut: undefined });
});

test('--args keys keeps no value, not even in an error', () => {
  const keysOnly = { ...privacy, args: 'keys' };
  const args = describeArgs({ title: 'private', n: 7, list: ['private'] }, keysOnly);
  expect(args.fields.args_summary).toEqual({ title: '[string]', n: '[number]', list: '[array]' });
  expect(
    describeResult({ text: 'bad title private', flagged: true }, args, keysOnly).error_head,
  ).toBeUndefined();
});

test('a known secret never survives, in any text around it', () => {
  const piece = fc.constantFrom(
    '"',
    "'",
    '\\',
    '=',
    ':',
    ' ',
    '\n',
    '://',
    '@',
    'token',
    'password',
    '--',
    '{',
    '[',
    '<',
    '>',
    '&',
    'a',
    '漢',
  );
  const text = fc.array(piece, { maxLength: 30 }).map((pieces) => pieces.join(''));
  fc.assert(
    fc.property(text, text, (before, after) => {
      expect(maskText(before + SECRET + after, [SECRET])).not.toMatch(/hunt|2Zq9/);
      expect(maskText(`${before} ${token('ghp_')} ${after}`)).not.toContain('aB3d');
    }),
  );
});
