import { describe, expect, test } from 'vitest';
import { matchById } from '../../src/analysis/matching/by-id.ts';
import { matchByTime } from '../../src/analysis/matching/by-time.ts';
import { isCopy } from '../../src/analysis/matching/copies.ts';
import { bestFor } from '../../src/analysis/matching/fields.ts';
import { Pool } from '../../src/analysis/matching/pool.ts';
import { matchUntimed } from '../../src/analysis/matching/untimed.ts';

const numbers = new Map();
const numberOf = (name) => numbers.get(name) ?? numbers.set(name, numbers.size + 1).get(name);

/** The id begins with the source's first letter. */
function seen(id, seconds, more = {}) {
  const observation = {
    id,
    seq: numberOf(id),
    source: { w: 'wire', h: 'hook', t: 'transcript' }[id[0]],
    ts: new Date(seconds * 1000).toISOString(),
    time: seconds * 1000,
    store: '/store',
    server_name: 'orders',
    tool_name: 'run_sql',
    client_id: 'claude-code',
    client_call_id: null,
    conversation: null,
    args_hash: 'same',
    outcome: 'ok',
    duration_ms: 500,
    candidates: [],
    matched_to: null,
    ...more,
  };
  const target = numberOf(`${observation.client_id} ${observation.server_name}`);
  return Object.assign(observation, { target, ofSameCall: [observation] });
}

const poolOf = (observations) =>
  new Pool(observations, { ranInSameHost: () => true, argumentsAgree: () => false });

const callsOf = (observations) =>
  [...new Set(observations.map(({ ofSameCall }) => `${ofSameCall.map(({ id }) => id).sort()}`))].sort();

function byId(observations) {
  matchById(observations);
  return callsOf(observations);
}

function byTime(...observations) {
  matchByTime(observations, poolOf(observations));
  return callsOf(observations);
}

describe('by id', () => {
  test('an id that a client used twice makes two calls, in whatever order they were read', () => {
    const observations = [seen('t2', 90), seen('w1', 1), seen('h1', 1), seen('w2', 91), seen('t1', 0)];
    for (const order of [observations, observations.toReversed()])
      expect(byId(order)).toEqual(['h1,t1,w1', 't2,w2']);
  });

  test('two stores share no call', () => {
    expect(byId([seen('w', 1), seen('t', 1, { store: '/other' })])).toEqual(['t', 'w']);
  });
});

describe('by time', () => {
  test('like calls close together each keep their own three observations', () => {
    const call = (n) => [seen(`t${n}`, n), seen(`h${n}`, n + 0.1), seen(`w${n}`, n + 0.2)];
    expect(byTime(...call(1), ...call(2))).toEqual(['h1,t1,w1', 'h2,t2,w2']);
  });

  test('a hook without an id does not join two observations whose ids differ', () => {
    const [first, second] = [{ client_call_id: 'a' }, { client_call_id: 'b' }];
    expect(byTime(seen('t', 1, first), seen('h', 1.1), seen('w', 1.2, second))).toEqual(['h,t', 'w']);
  });

  test('a call on another server is matched only while it is the one candidate', () => {
    const pair = () => [seen('t', 1, { server_name: 'stock' }), seen('w1', 1.1)];
    expect(byTime(...pair())).toEqual(['t,w1']);
    expect(byTime(...pair(), seen('w2', 2))).toEqual(['t', 'w1', 'w2']);
  });
});

test('an untimed call takes the latest like call of its own client', () => {
  const own = seen('t', 0, { client_id: 'vscode', ts_inferred: true });
  const wires = [seen('w1', 100, { client_id: 'vscode' }), seen('w2', 9000, { client_id: 'vscode' })];
  matchUntimed([own], poolOf([...wires, seen('w3', 9500, { client_id: null })]));
  expect(callsOf([own])).toEqual(['t,w2']);
});

test('printed output is a copy only where its conversation has a rollout', () => {
  expect(isCopy('codex-exec', (format) => format === 'codex')).toBe(true);
  expect(isCopy('codex-exec', (format) => format === 'codex-exec')).toBe(false);
  expect(isCopy('constructor', () => true)).toBe(false);
});

test.each([
  ['record', 'the wire, even unanswered', [seen('h', 0), seen('w', 0, { outcome: 'unanswered' })], 'w'],
  ['record', 'a hook before a transcript', [seen('t', 0), seen('h', 0)], 'h'],
  [
    'record',
    'not a hook that saw only the start',
    [seen('t', 0), seen('h', 0, { outcome: 'unanswered' })],
    't',
  ],
  ['addressed', 'never the wire', [seen('w', 0)], undefined],
  ['conversation', 'the wire if no other knows', [seen('t', 0), seen('w', 0, { conversation: 'c' })], 'w'],
  ['request', 'whichever has it', [seen('t', 0), seen('h', 0, { has_request: true })], 'h'],
])('the field %s comes from %s', (field, _, observations, id) => {
  expect(bestFor(field, observations)?.id).toBe(id);
});
