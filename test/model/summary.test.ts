import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { describeArgs } from '../../src/model/args.ts';
import { maskText } from '../../src/model/privacy/mask.ts';
import { summarizeProse } from '../../src/model/privacy/prose.ts';
import { scrubRecord } from '../../src/model/privacy/scrub.ts';
import { TOKEN_SHAPES } from '../../src/model/privacy/token-shapes.ts';
import { describeResult } from '../../src/model/result.ts';
import { hashWith } from '../../src/store/hash-key.ts';

const privacy = { hash: hashWith('key'), secrets: [], args: 'summary' };
const KEYS_ONLY = { ...privacy, args: 'keys' };
const RANDOM = 'aB3dE5gH7jK9'.repeat(4);
const PASSWORDS = [RANDOM.slice(0, 16), 'Maple-7-harbor', 'pear-heron-5512', 'dragon88', 'Autumn2031!'];

function recordOf(tool, args, result = { text: 'done', flagged: false }, how = privacy) {
  const definition = typeof tool === 'string' ? { name: tool } : tool;
  const described = describeArgs(args, how, definition);
  return {
    v: 1,
    id: 'a',
    tool_name: definition.name,
    ...described.fields,
    ...describeResult(result, described, how),
  };
}
const summaryOf = (tool, args) => recordOf(tool, args).args_summary;
const failed = (text) => ({ text, flagged: true });

/** `args` has SECRET where a password goes. The server answers by quoting the whole call. */
function expectNoneStored(tool, args) {
  for (const password of PASSWORDS) {
    const json = JSON.stringify(args).replaceAll('SECRET', password);
    const record = recordOf(tool, JSON.parse(json), failed(`cannot do ${json}`));
    expect(JSON.stringify(record)).not.toContain(password.replace('!', ''));
  }
}

describe('a password is stored neither in the summary nor in an error that quotes it', () => {
  test.each([
    'echo SECRET | sudo -S uptime',
    'cat <<< SECRET',
    'cat > .env <<EOF\nA=SECRET\nEOF',
    'sudo -S ls\nSECRET',
    'ANYTHING=SECRET ./run.sh',
    '$env:ANYTHING="SECRET"',
    'unheard-of -z SECRET',
    'unheard-of connect db.test admin SECRET',
    'rabbitmqctl add_user kim SECRET',
    'docker exec cache redis-cli AUTH SECRET',
    'ssh web-1 ./tool -x SECRET',
    'kubectl exec db -- mysql -pSECRET',
    'gh secret set DB --body SECRET',
    'curl -su kim:SECRET https://a.test',
    'git clone https://SECRET@git.test/a.git',
    "sed -i 's/old/SECRET/' .env",
    'xfreerdp /u:kim /p:SECRET',
    'sqlplus app/SECRET@db:1521/orcl',
    'ls # SECRET',
    'SECRET',
  ])('in the command %j', (command) => expectNoneStored('run', { command }));

  test.each([
    "INSERT INTO t VALUES (1, 'SECRET')",
    'insert into t values (1, "SECRET")',
    "CALL reset('a', 'SECRET')",
    'ALTER ROLE a PASSWORD $x$SECRET$x$',
    'CREATE USER a IDENTIFIED BY SECRET',
    "UPDATE t SET a = 'it\\'s SECRET'",
    'SELECT 1 FROM t -- SECRET',
    'mutation { login(u: "a", p: "SECRET") { id } }',
  ])('in the query %j', (query) => expectNoneStored('query', { query }));

  test.each([
    'The wifi password is SECRET, thanks',
    'use SECRET as the password',
    'login: admin / SECRET',
    'Das Passwort lautet SECRET',
    'La contraseña del servidor es SECRET',
    'Пароль от базы: SECRET',
    'パスワードはSECRETです',
    '数据库密码是SECRET，请保存',
    'see https://a.test/x?anything=SECRET',
  ])('in the message %j', (text) => expectNoneStored('send_message', { text }));

  test.each([
    ['browser_type', { element: 'Second box', text: 'SECRET' }],
    ['fill_form', { elements: [{ uid: '4', value: 'SECRET' }] }],
    ['computer', { action: 'type', text: 'SECRET' }],
    ['interact_with_process', { pid: 1, input: 'SECRET\n' }],
    ['steps', { steps: [['fill', '#password', 'SECRET']] }],
    ['create_variable', { key: 'db', value: 'SECRET' }],
    ['deploy', { env: { ANYTHING: 'SECRET' } }],
    ['deploy', { environment: ['ANYTHING=SECRET'] }],
    ['apply', { manifest: { kind: 'Secret', data: { name: 'SECRET' } } }],
    ['fetch', { url: 'https://a.test', headers: { 'X-Anything': 'SECRET' } }],
    ['fetch', { url: 'https://a.test', body: 'u=a&p=SECRET' }],
    ['fetch', { url: 'https://a.test/hooks/SECRET' }],
    ['call', { extra: JSON.stringify({ inner: JSON.stringify({ k: 'SECRET' }) }) }],
    ['call', { options: JSON.stringify([{ name: 'X', value: 'SECRET' }]) }],
    ['login', { u: 'kim', p: 'SECRET' }],
    ['connect', { host: 'kim:SECRET@db.test' }],
    ['run', { command: 'mysql', args: ['-p', 'SECRET'] }],
    ['query', { sql: 'UPDATE t SET a = $1', params: ['SECRET'] }],
    ['write_file', { path: 'a', content: 'SECRET' }],
    ['edit_file', { path: 'a', edits: [{ oldText: 'a', newText: 'SECRET' }] }],
    ['insert_lines', { path: 'c.py', lines: ['DB = "SECRET"'] }],
    ['edit_file', { path: '.env', search: 'old', replace: 'SECRET' }],
    ['append_file', { path: '.pgpass', line: 'db:5432:shop:app:SECRET' }],
    ['send_message', { text: 'it says dial app:SECRET@tcp(db:3306)/shop refused' }],
    ['run', { command: '# use SECRET\nls' }],
    ['anything', { note: 'first line\nSECRET' }],
    ['anything', { wachtwoord: 'SECRET' }],
    [{ name: 'open', inputSchema: { properties: { x: { format: 'password' } } } }, { x: 'SECRET' }],
    [
      { name: 'open', inputSchema: { properties: { x: { description: 'API key for it' } } } },
      { x: 'SECRET' },
    ],
  ])('in a call of %j with %j', (tool, args) => expectNoneStored(tool, args));
});

test('an error that quotes one line of a file, or a plain word that was typed, does not store it', () => {
  const content = 'a: 1\nphrase: sunshine\nother: pear-heron-5512\n';
  const quoted = failed('bad line "phrase: sunshine" near pear-heron-5512 in /srv/a.yml');
  expect(recordOf('write_file', { content }, quoted).error_head).toMatch(
    /^bad line .* near \[masked\] in \/srv\/a.yml$/,
  );
  expect(recordOf('write_file', { content }, quoted).error_head).not.toContain('sunshine');
  const typed = recordOf('browser_type', { text: 'sunshine' }, failed('Timeout in fill("sunshine")'));
  expect(typed.error_head).toBe('Timeout in fill("[masked]")');
});

test.each([
  ['the password is sunshine.', 'the password is [masked].'],
  ['the password is playstation', 'the password is [masked]'],
  ['temp pass Fernhill, change it', 'temp pass [masked], change it'],
  ['password is required', 'password is required'],
  ['log in with password sunshine and look', 'log in with password [masked] and look'],
  ['my passphrase is pale green lamp. Thanks', 'my passphrase is [masked]. Thanks'],
  ['here is the password\ndragon88', 'here is the password\n[masked]'],
  [`charge ${'4242 '.repeat(4)}now`, 'charge [masked] now'],
  ['lamp tiger ocean brick velvet north apple sugar river candle maple frost', '[masked]'],
])('prose does not keep the credential in %j', (text, kept) => expect(summarizeProse(text)).toBe(kept));

test.each([
  'la clave del wifi de la oficina es SECRET y nada más',
  'utilisez le compte de test avec le mot de passe `SECRET`.',
  'Sign in as demo, password SECRET, until Monday',
  'sign in as kim@a.test with SECRET, then open Billing',
  'I changed the password on the router to SECRET this morning',
  'I reset your password. The new one is SECRET',
  'SECRET is the wifi password',
  'creds: admin:SECRET',
  'Unlock the vault with SECRET',
  'Ich habe das Passwort auf SECRET geändert',
  'Lösenordet till servern är SECRET',
  'Пароль от роутера SECRET, не потеряй',
  '服务器密码SECRET',
  'パスワードを「SECRET」に変更しました',
])('a password that looks like a word is masked in %j', (text) => {
  for (const password of ['sunshine', 'Marigold', 'dumpling', 'purple-heron'])
    expect(summarizeProse(text.replace('SECRET', password))).not.toContain(password);
});

test.each([
  'the verification code for the team account, it is SECRET. Expires in 10 min.',
  'Pincode is vergeten, pukcode SECRET.',
  'SECRET is your login code',
  'el código de la alarma es SECRET',
])('a code is masked in %j', (text) => {
  for (const code of ['591 366', '4078'])
    expect(summarizeProse(text.replace('SECRET', code))).toBe(text.replace('SECRET', '[masked]'));
});

test.each([
  ['submit', { sms_code: 482913 }],
  ['alarm_disarm', { code: '482913' }],
  ['run', { command: 'aws sts get-session-token --token-code 482913' }],
  ['run', { command: 'adb shell input text sunshine' }],
  ['run', { command: 'sqlplus scott/sunshine' }],
  [
    'add_table',
    {
      table: [
        ['User', 'Password'],
        ['kim', 'sunshine'],
      ],
    },
  ],
  ['fetch', { url: 'https://a.test/login?user=kim&p=sunshine' }],
])('a plain word or number is not stored from a call of %j with %j', (tool, args) =>
  expect(JSON.stringify(recordOf(tool, args))).not.toMatch(/482913|sunshine/),
);

test('every token shape has a sample that it masks', () => {
  const samples =
    `AGE-SECRET-KEY- ATATT dapi dop_v1_ dckr_pat_ figd_ ghp_ glpat- AIza ya29. glsa_ gsk_ hf_ lin_api_ ntn_
    npm_ sk- pplx- pypi-Ag sntrys_ shpat_ xoxb- sk_live_ sb_secret_ tskey- tvly- hvs. xai- 123456789:AA
    discord.com/api/webhooks/ hooks.slack.com/services/ SG.${RANDOM}. eyJ${RANDOM}.`
      .split(/\s+/)
      .concat('Basic ', 'Bearer ', `${'AK'}IA${'A1'.repeat(8)} `, `-----BEGIN PRIVATE ${'KEY'}-----`)
      .map((prefix) => prefix + (prefix.startsWith('AK') ? '' : RANDOM));
  for (const [name, shape] of Object.entries(TOKEN_SHAPES))
    expect(
      samples.some((text) => shape.test(text)),
      name,
    ).toBe(true);
  for (const sample of samples) expect(maskText(sample)).toMatch(/\[masked\] ?$/);
});

describe('what people grep for is not lost', () => {
  test.each([
    'kubectl rollout restart deploy/web -n prod',
    'kubectl get secret db-creds -n prod',
    'kubectl config use-context prod-eu',
    'git checkout -b fix/auth-123 && git add src/auth.ts docs',
    'sudo systemctl restart nginx',
    'psql -h db-prod -U app -d orders',
    'docker run -d --name mongo -p 27017:27017 mongo:7',
    'ssh -p 2222 deploy@web-1 uptime',
    'aws s3 cp a.csv s3://acme-prod/reports/',
    'ls -la /var/log | grep error | tail -n 50 > out.txt',
    './deploy.sh staging',
    'aws ec2 terminate-instances --instance-ids i-0abc123def4567890',
  ])('in the command %j', (command) => expect(summaryOf('run', { command })).toEqual({ command }));

  test.each([
    { title: 'Auth: login fails on Safari' },
    { title: 'Auth: 401 from the gateway after SSO login' },
    { title: 'Token for arn:aws:iam::123456789012:role/deploy expired' },
    { payment_intent: 'pi_3MtwBwLkdIwHu7ix28a3tqPa', instances: ['i-0abc123def4567890'] },
    { function: 'prod-billing', record: 'www.acme.test', document: 'users/kim', fileKey: 'aB3dE5gH7jK9aB3d' },
    { sql: 'REFRESH MATERIALIZED VIEW sales' },
    { title: 'Password reset email is not sent (ENG-12)' },
    { title: 'Token refresh fails in AuthProvider.tsx on iOS 17' },
    { title: 'Cannot change password when user is offline' },
    { title: 'Password field is misaligned after reset' },
    { title: 'Pin lodash to 4.17' },
    { title: 'Request failed with code 32602' },
    { title: 'Code review for PR 4312' },
    { title: '修复登录页面的密码重置问题' },
    { query: 'select a plan from the list' },
    { arn: 'arn:aws:secretsmanager:eu-west-1:123:secret:prod/db-AbC' },
    { spreadsheetId: RANDOM, range: 'Sheet1!A1:D10' },
    { path: 'C:\\Users\\kim\\My Docs\\passwords.txt' },
    { url: `https://git.test/acme/web/commit/${'3f78'.repeat(10)}?page=2#top` },
    { sql: 'SELECT "userId", count(*) FROM "Orders" WHERE total > 100' },
    { token: 'USDC', image: 'docker://node:20@sha256:abcd' },
  ])('in %j', (args) =>
    expect(recordOf('get', args)).toMatchObject({ args_summary: args, masked: undefined, cut: undefined }),
  );

  test('in an error that is JSON without spaces', () => {
    const error = '{"requestId":"0b9d6a52-7c1e-4f0a-9d3b-2f6e8c1a7b45","code":403,"message":"Forbidden"}';
    expect(recordOf('get', {}, failed(error)).error_head).toBe(error);
    const leaky = error.replace('Forbidden', RANDOM);
    expect(recordOf('get', {}, failed(leaky)).error_head).toBe(error.replace('Forbidden', '[masked]'));
  });

  test('beside what is dropped', () => {
    expect(summaryOf('run', { command: '# deploy\n./deploy.sh prod' }).command).toBe('./deploy.sh prod');
    expect(summarizeProse('use admin:S3cret_pass or scott/tr0ub4dor-Kx9@orcl')).toMatch(
      /^use admin:\[masked\] or (?:scott\/)?\[masked\](?:@orcl)?$/,
    );
    expect(summaryOf('set_pin', { value: 482913 })).toEqual({ value: '…[+6]' });
    expect(summaryOf('write_file', { path: '/a/b.txt', content: 'one\ntwo' })).toEqual({
      path: '/a/b.txt',
      content: '…[+7]',
    });
    expect(summaryOf('run', { command: 'A=b psql -h db -c "select 1"' }).command).toBe(
      'A=[masked] psql -h db -c [masked]',
    );
    expect(summaryOf('q', { sql: "UPDATE users\n  SET name = 'Kim' WHERE id = 7" }).sql).toBe(
      "UPDATE users SET name = '[masked]' WHERE id = 7",
    );
    expect(summaryOf('set_env', { name: 'HOST', value: 'abc' })).toEqual({ name: 'HOST', value: '…[+3]' });
  });
});

describe('a write keeps what it made', () => {
  const url = 'https://git.test/acme/web/issues/7';
  const createdBy = (tool, result, how = privacy) =>
    recordOf(
      tool,
      { title: 'a' },
      { text: typeof result === 'string' ? result : JSON.stringify(result), flagged: false },
      how,
    ).created;

  test.each([
    [
      { id: 1, url: 'https://api.git.test/1', html_url: url, user: { html_url: 'https://git.test/kim' } },
      url,
    ],
    [{ success: true, issue: { id: 'abc1', identifier: 'ENG-7' } }, 'ENG-7'],
    [[{ id: 42 }], '42'],
    [{ url: `https://notes.test/${RANDOM}`, id: 'page-1' }, 'page-1'],
    [`Created the issue: ${url}.`, url],
    ['Created the task with ID: 8841', '8841'],
    ["[{'id': 4}]", '4'],
    ['cus_Bp48 livemode:false', 'cus_Bp48'],
    [`Nothing to do. See ${url}`, undefined],
    ['Issue not created: duplicate of ENG-12', undefined],
    ['Created with utf-8 encoding', undefined],
    ['pw_Maple7harbor is the password', undefined],
  ])('from %j', (result, created) => expect(createdBy('create_issue', result)).toBe(created));

  test.each([
    'get_issue',
    'update_issue',
    'delete_issue',
    'run_command',
    'create_api_key',
    'create_session',
    'add_label',
  ])('but %s does not', (tool) => expect(createdBy(tool, { id: 'abc1', url })).toBeUndefined());

  test('but not under --args keys, which keeps no resource either', () => {
    expect(createdBy('create_issue', { url }, KEYS_ONLY)).toBeUndefined();
    const record = recordOf(
      'q',
      { repo: 'private', sql: "DELETE FROM private WHERE a = 'b'" },
      undefined,
      KEYS_ONLY,
    );
    expect(JSON.stringify(record)).not.toContain('private');
    expect(record).toMatchObject({ writes: true, omitted_hash: undefined });
  });
});

test('a value that cannot be turned into a string does not stop a call from being logged', () => {
  const awkward = { toString: 1 };
  const record = recordOf('type', { key: [[awkward]], args: [[awkward]], query: awkward });
  expect(record.args_summary.query).toEqual({ toString: '…[+1]' });
  expect(scrubRecord(record, privacy)).toBe(record);
});

test('the hash of plain arguments is the one that earlier versions stored, whatever the summary drops', () => {
  const args = { path: '/a', content: 'one\ntwo', n: [1, true] };
  const canonical = '{7"content7"one\ntwo1"n[1,true,]4"path2"/a}';
  for (const how of [privacy, KEYS_ONLY])
    expect(recordOf('write_file', args, undefined, how).args_hash).toBe(privacy.hash(canonical));
});

describe('scrubbing', () => {
  const old = {
    v: 1,
    id: 'a',
    tool_name: 'browser_type',
    outcome: 'error',
    args_summary: {
      element: 'Box',
      text: 'dragon88',
      password: '[masked]',
      script: 'one two…[+300]',
      ids: [1, '…[+5 items]'],
    },
    args_hash: 'kept',
    masked: ['password'],
    cut: ['script', 'ids'],
    error_head: 'cannot type dragon88',
    mismatch: { key: 'text', asked: 'dragon88', got: 'dragon99' },
    mine: 1,
  };

  test('removes from an older line what is no longer kept, and loses no count, hash or unknown field', () => {
    expect(scrubRecord(old, privacy)).toEqual({
      ...old,
      args_summary: { ...old.args_summary, text: '…[+8]', script: '…[+307]' },
      cut: ['script', 'ids', 'text'],
      omitted_hash: expect.any(String),
      error_head: 'cannot type [masked]',
      mismatch: undefined,
    });
  });

  test('under --args keys leaves only types, and does not take a type for a value later', () => {
    const scrubbed = scrubRecord(old, KEYS_ONLY);
    expect(JSON.stringify(scrubbed)).not.toMatch(/dragon|Box/);
    expect(scrubbed.args_summary.ids).toBe('[array]');
    for (const how of [privacy, KEYS_ONLY]) expect(scrubRecord(scrubbed, how)).toBe(scrubbed);
  });

  const piece = fc.constantFrom(
    ...` ' " \\ = : / . , ; | & < > << ( ) { } [ ] # @ ? - -- -p -u --token password token auth is echo curl git sudo
      select from values SELECT https://a.test/ a b7 1234 word path/to [masked] 漢 密码 ${PASSWORDS.join(' ')}`
      .trim()
      .split(/\s+/),
    ...[' ', ' ', ' ', ' ', ' ', '\n', 'some words '.repeat(9)],
  );
  const text = fc.array(piece, { maxLength: 25, size: 'max' }).map((pieces) => pieces.join(''));
  const name = fc.constantFrom(
    ...'command args sql query url path title text value key name data env code x'.split(' '),
  );
  const value = fc.oneof(
    text,
    text,
    fc.array(text, { maxLength: 4 }),
    fc.dictionary(name, text, { maxKeys: 2 }),
    fc.nat(),
  );
  const args = fc.dictionary(name, value, { maxKeys: 3 });
  const tool = fc.constantFrom('run', 'browser_type', 'login', 'create_issue');

  test('finds nothing to do in a line that was written today', () => {
    fc.assert(
      fc.property(tool, args, text, (name, given, error) => {
        const record = recordOf(name, given, failed(error));
        expect(scrubRecord(record, privacy)).toEqual(record);
      }),
    );
  });

  test('finds nothing to do the second time', () => {
    fc.assert(
      fc.property(tool, args, text, (tool_name, args_summary, error_head) => {
        const once = scrubRecord({ ...old, tool_name, args_summary, error_head }, privacy);
        expect(scrubRecord(once, privacy)).toEqual(once);
      }),
    );
  });

  // There is no clock here: at this length, anything worse than linear would not end.
  test('and summarizing come to an end on a megabyte of any repeated piece', () => {
    fc.assert(
      fc.property(name, fc.array(piece, { minLength: 1, maxLength: 3 }), (key, pieces) => {
        const long = pieces.join('').repeat(1_000_000 / pieces.join('').length);
        const record = recordOf('run', { [key]: long }, failed(long));
        expect(JSON.stringify(record).length).toBeLessThan(4000);
      }),
      { numRuns: 25 },
    );
  });
});
