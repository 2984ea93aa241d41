import fc from 'fast-check';
import { expect, test } from 'vitest';
import { describeArgs } from '../../src/record/args.ts';
import { calleeOf, spellStart } from '../../src/record/call-start.ts';
import { maskText } from '../../src/record/mask.ts';
import { spellPlainArgs } from '../../src/record/plain-args.ts';

const known = ['s3cr3tvalue', '4711', 'open sesame'];
const WORDS = `Bearer Basic identified by with password secret token is api key curl mysql sshpass for
  eyJabcdefg .abcdefgh AIza AKIA ABCDEFGHIJKLMNOP Abcdefgh open sesame a . , ?`.split(/\s+/);
const joined = (parts) =>
  fc
    .array(fc.constantFrom(...parts, ...parts.map((part) => `${part} `)), { maxLength: 6 })
    .map((some) => some.join(''));
const words = joined(WORDS);
const text = fc.oneof(
  words,
  joined([
    ...WORDS,
    ...known,
    'ghp_',
    'hunter2',
    '://',
    '@',
    '-p',
    ...'=:"\'\\\n日😀\ud800',
    'word '.repeat(39),
  ]),
  fc.string({ unit: 'binary' }),
);
const key = fc.oneof(
  fc.constantFrom('name', 'key', 'value', 'VALUE', 'pin', 'repo', '__proto__', '7', ''),
  text,
);
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    text,
    fc.constantFrom('API_KEY', '--password', 'Authorization', 'bug', 4711, 147_110, 2n ** 60n),
    fc.double(),
    fc.jsonValue(),
    fc.array(tie('value'), { maxLength: 3 }),
    fc.dictionary(key, tie('value'), { maxKeys: 2 }),
  ),
}));
const nested = (depth) => (depth === 0 ? 1 : { in: nested(depth - 1) });

test('arguments that pass for plain have nothing that masking or cutting would take', () => {
  let plainOnes = 0;
  fc.assert(
    fc.property(fc.array(fc.tuple(key, value), { minLength: 1, maxLength: 3 }), (entries) => {
      const args = Object.fromEntries(entries);
      const spelt = spellPlainArgs(args, known);
      if (spelt === undefined) return;
      plainOnes++;
      const { fields } = describeArgs(args, { hash: String, secrets: known, args: 'summary' });
      expect([spelt, fields.masked, fields.cut]).toEqual([
        JSON.stringify(fields.args_summary),
        undefined,
        undefined,
      ]);
      // Whoever recovers the journal knows no secrets, and must come to the same hash.
      const recovered = describeArgs(JSON.parse(spelt), { hash: String, secrets: [], args: 'summary' });
      expect(recovered.fields.args_hash).toBe(fields.args_hash);
    }),
    { numRuns: 20 * fc.readConfigureGlobal().numRuns },
  );
  expect(plainOnes).toBeGreaterThan(100);
});

test.each([
  { name: 'API_KEY', value: 'abc' },
  { note: 'say open sesame' },
  { port: 4711 },
  { nested: { pin: 1 } },
  { argv: ['login', '--password', 'abc'] },
  { header: ['Authorization', 'abc'] },
  { env: [{ name: 'API_KEY', value: 'abc' }] },
  { ids: Array.from({ length: 21 }, () => 1) },
  nested(9),
  Object.fromEntries(Array.from({ length: 401 }, (_, n) => [n, 1])),
])('arguments with something to hide or cut do not pass for plain: %#', (args) => {
  expect(spellPlainArgs(args, known)).toBeUndefined();
});

test('lists and objects that are kept whole pass for plain', () => {
  const args = {
    labels: ['bug', 'ui'],
    milestone: null,
    ids: Array.from({ length: 20 }, () => 1),
    ...nested(8),
  };
  expect(spellPlainArgs(args, known)).toBe(JSON.stringify(args));
  expect(describeArgs(args, { hash: String, secrets: known, args: 'summary' }).fields.args_summary).toEqual(
    args,
  );
});

test('the short cut for text of plain words misses no secret', () => {
  fc.assert(
    fc.property(words, (some) => maskText(`1\n${some}`) === `1\n${maskText(some)}`),
    { numRuns: 100 * fc.readConfigureGlobal().numRuns },
  );
});

test("a client's text cannot break out of a journal line", () => {
  const optional = { exposed_name: text, request_id: text, client_call_id: text, conversation_id: text };
  fc.assert(
    fc.property(fc.record({ tool_name: text, ...optional }, { requiredKeys: ['tool_name'] }), (fields) => {
      const start = { ts: '2027-01-01T00:00:00.000Z', id: 's-1', args_summary: {}, ...fields };
      const callee = calleeOf({ tool_name: fields.tool_name, exposed_name: fields.exposed_name });
      const line = Buffer.from(spellStart(start, callee, '{}')).toString();
      expect(line).not.toContain('\n');
      expect(JSON.parse(line)).toEqual(start);
    }),
  );
});
