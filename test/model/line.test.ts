import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseExact, stringifyExact } from '../../src/base/exact-json.ts';
import { describeArgs } from '../../src/model/args.ts';
import { parseCallRecord } from '../../src/model/call.ts';
import { toLine } from '../../src/model/line.ts';
import { hashWith } from '../../src/store/hash-key.ts';

const privacy = { hash: hashWith('key'), secrets: [], args: 'summary' };
const base = {
  v: 1,
  ts: '2026-12-31T00:00:00.000Z',
  server_name: 's',
  tool_name: 't',
  outcome: 'ok',
  id: 'a-1',
};
const lineOf = (args, more = {}) => toLine({ ...base, ...describeArgs(args, privacy).fields, ...more });

test('long text and big collections are cut with a marker that counts what is missing', () => {
  const { args_summary, cut } = JSON.parse(
    lineOf({ body: 'word '.repeat(100), ids: Array(25).fill(1), title: 'kept' }),
  );
  expect(args_summary).toEqual({
    body: `${'word '.repeat(40)}…[+300]`,
    ids: [...Array(20).fill(1), '…[+5 items]'],
    title: 'kept',
  });
  expect(cut).toEqual(['body', 'ids']);
});

test('a second, tighter cut keeps every key and the count right', () => {
  const args = Object.fromEntries(Array.from({ length: 30 }, (_, n) => [`k${n}`, 'word '.repeat(10_000)]));
  const { args_summary } = JSON.parse(lineOf(args));
  expect(Object.keys(args_summary)).toEqual(Object.keys(args));
  const [, head, missing] = /^(.*)…\[\+(\d+)\]$/.exec(args_summary.k0);
  expect(head.length + Number(missing)).toBe(50_000);
});

test('keys that look like object internals are kept as data', () => {
  expect(lineOf(JSON.parse('{"__proto__":{"a":1},"constructor":2}'))).toContain(
    '{"__proto__":{"a":1},"constructor":2}',
  );
});

test('any call fits a line of under 4 KiB that is a valid record', () => {
  const huge = fc
    .tuple(fc.string({ unit: 'binary', maxLength: 4 }), fc.nat(3000))
    .map(([text, times]) => text.repeat(times));
  const wide = fc
    .nat(2000)
    .map((n) => Object.fromEntries(Array.from({ length: n }, (_, at) => [`鍵${at}`, at])));
  const args = fc.oneof(
    fc.jsonValue(),
    wide,
    fc.dictionary(huge, fc.oneof(huge, fc.array(huge), fc.jsonValue())),
  );
  fc.assert(
    fc.property(args, huge, huge, (value, tool_name, project) => {
      const line = lineOf(value, { tool_name, project, error_head: '\u0001'.repeat(200) });
      expect(Buffer.byteLength(line)).toBeLessThan(4095);
      expect(parseCallRecord(JSON.parse(line))).toEqual(JSON.parse(line));
    }),
  );
});

test('big integers keep their digits, and nothing else is taken for one', () => {
  const big = fc.bigInt({ min: 2n ** 53n, max: 10n ** 40n });
  fc.assert(
    fc.property(fc.jsonValue(), big, (other, n) => {
      const text = `{"a":[${n},-${n}],"s":"\\"${n}","other":${JSON.stringify(other)}}`;
      expect(stringifyExact(parseExact(text))).toBe(text);
    }),
  );
});

test('text that is not JSON is refused as JSON.parse refuses it', () => {
  const piece = fc.constantFrom(
    '[',
    ']',
    '{',
    '}',
    '"',
    '\\',
    ',',
    ':',
    '12345678901234567890',
    '-',
    '.',
    'e',
    ' ',
    '"a"',
  );
  const parses = (parse, text) => {
    try {
      parse(text);
      return true;
    } catch {
      return false;
    }
  };
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 8 }), (pieces) => {
      const text = pieces.join('');
      if (parses(JSON.parse, text)) expect(parses(parseExact, text)).toBe(true);
      else if (!text.includes('{')) expect(parses(parseExact, text)).toBe(false);
    }),
  );
});

test('an id is still read after absurd nesting or width', () => {
  expect(parseExact(`{"result":${'['.repeat(1e6)}${']'.repeat(1e6)},"id":7}`).id).toBe(7);
  expect(parseExact(`{"result":{"a":{"b":[${'[],'.repeat(4e6)}1]}},"id":7}`).id).toBe(7);
});
