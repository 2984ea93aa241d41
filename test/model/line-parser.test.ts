import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseCallLine, parseCallRecord } from '../../src/model/call.ts';
import { parseLabelFact } from '../../src/model/label.ts';
import { parseSessionLine } from '../../src/model/session.ts';

const ts = '2026-12-31T00:00:00.000Z';
const call = { v: 1, ts, server_name: 's', tool_name: 't', args_summary: {}, outcome: 'ok', id: 'a-1' };
const session = { v: 1, ts, session: 'a', started: ts, server_name: 's' };
const offer = { v: 1, ts, event: 'offer', session: 'a', server_name: 's' };
const label = { ts, id: 'a-1', label: 'wrong' };

test.each([
  ['call', parseCallRecord, call, { masked: 'token', duration_ms: -1, mismatch: { key: 1 }, client: null }],
  ['session', parseSessionLine, session, { hidden: [1], server_info: 'x', host_uncertain: 'yes' }],
  ['offer', parseSessionLine, offer, { complete: 1, catalog_hash: [] }],
  ['label', parseLabelFact, label, { meant: 7, via: 'email' }],
])('a %s loses its mistyped optional fields and nothing else', (_, parse, required, mistyped) => {
  expect(parse({ ...required, ...mistyped, mine: [1] })).toStrictEqual({ ...required, mine: [1] });
  for (const field of Object.keys(required)) expect(parse({ ...required, [field]: [] })).toBeUndefined();
});

test('a call keeps the order of its fields and every digit of a big integer', () => {
  const line = `{"mine":1,${JSON.stringify(call).slice(1).replace('{}', '{"n":9007199254740993}')}`;
  const record = parseCallLine(line);
  expect(Object.keys(record)).toEqual(['mine', ...Object.keys(call)]);
  expect(record.args_summary.n).toBe(9007199254740993n);
  expect(parseCallLine(line.slice(0, -5))).toBeUndefined();
});

test('no value of an optional field costs the line', () => {
  const field = fc.constantFrom(
    'prompt',
    'mismatch',
    'cut',
    'result_bytes',
    'writes',
    'session',
    'constructor',
  );
  fc.assert(
    fc.property(fc.dictionary(field, fc.jsonValue()), (more) => {
      expect(parseCallRecord({ ...more, ...call })).toMatchObject(call);
    }),
    { seed: 1 },
  );
});
