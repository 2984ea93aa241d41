// A call that two sources hold counts once, also where neither an id nor a time ties the two together.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { mock, startWrapper } from '../../support/wrapper.ts';
import * as samples from './samples.ts';
import { at, importing, jsonl } from './support.ts';

describe("Codex's exec output and its rollout", () => {
  function both() {
    const box = importing();
    const item = { id: 'item_1', type: 'mcp_tool_call', server: 'wiki', tool: 'find', status: 'failed' };
    const output = (thread_id) =>
      jsonl([
        { type: 'thread.started', thread_id },
        { type: 'item.completed', item },
      ]);
    const exec = box.write('exec.jsonl', output('thread-1'));
    return { box, exec, rollout: box.write('rollout.jsonl', jsonl(samples.codex())), output };
  }

  test('count once when imported together', () => {
    const { box, exec, rollout } = both();
    expect(box.import(exec, rollout).calls).toBe(3);
    expect(box.report().calls).toBe(3);
  });

  test("count once when the output came first, and another thread's output still counts", () => {
    const { box, exec, rollout, output } = both();
    box.import(exec, box.write('other.jsonl', output('thread-2')));
    expect(box.report().calls).toBe(2);
    box.import(rollout);
    expect(box.report().calls).toBe(4);
  });
});

describe('a call without a time', () => {
  async function callThroughWrapper(box, client, times) {
    const wrapper = startWrapper(box, ['--name', 'docs', '--', ...mock({ tools: ['find'] })]);
    await wrapper.connect(client);
    for (let n = 0; n < times; n++) await wrapper.call('find', { q: 1 });
    await wrapper.close();
  }
  const seen = (box) => box.calls().map(({ origin, server_name }) => `${origin} ${server_name}`);

  test("joins the wire's in Continue, and not from a conversation before the wrapper", async () => {
    const box = importing();
    const session = (sessionId, times) => {
      const calls = Array(times).fill(samples.continueCall('call_0', 'find', { q: 1 }, 'done', '[]'));
      box.write(`.continue/sessions/${sessionId}.json`, {
        sessionId,
        workspaceDirectory: box.cwd,
        history: calls,
      });
    };
    box.write('.continue/sessions/sessions.json', [
      { sessionId: 'old', dateCreated: Date.now() - 86_400_000 },
      { sessionId: 'new', dateCreated: Date.now() },
    ]);
    session('old', 1);
    await callThroughWrapper(box, 'continue-cli-client', 2);
    box.import();
    box.report();
    session('new', 2);
    const expected = ['transcript docs', 'both docs', 'both docs'];
    expect(seen(box)).toEqual(expected);
    rmSync(join(box.store, 'attrib.db'));
    expect(seen(box)).toEqual(expected);
  });

  test.each([
    ['Visual Studio Code', ['both docs']],
    ['claude-code', ['transcript docs', 'wire docs']],
  ])("in VS Code, beside the wire's from %s, gives %j", async (client, expected) => {
    const box = importing();
    const chat = samples.vscodeDocument([samples.vscodePart(1, { resultDetails: { output: [] } })]);
    chat.requests[0].timestamp = Date.now();
    await callThroughWrapper(box, client, 1);
    box.import(box.write('chat.json', chat));
    expect(seen(box)).toEqual(expected);
  });
});

test("Cline's calls that version 0.1.0 took for API messages keep their ids, and get their times", () => {
  const box = importing();
  const file = box.write(
    's.messages.json',
    samples.cline((n) => (n === 1 ? 'call_cl1x' : 'call_0')),
  );
  // As that version wrote them for this file.
  const stored = [
    { id: '30216i6adyjcu', args_summary: { q: 1 }, outcome: 'ok', client_call_id: 'call_cl1x' },
    { id: '0hgwgjlmn2u87', args_summary: { q: 3 }, outcome: 'ok' },
    { id: '1uz2vkpqrpo6u', args_summary: { q: 5 }, outcome: 'error' },
  ].map((call, n) => ({
    v: 1,
    ts: at(86_400 + n),
    server_name: 'docs',
    tool_name: 'find',
    exposed_name: 'docs__find',
    session: '31fxi6m81spcb',
    format: 'api',
    ts_inferred: true,
    prompt: { servers: [], file, at: '0:ume0u7' },
    ...call,
  }));
  box.write('.mcp-attrib/imported/2026-06-02.jsonl', jsonl(stored));
  expect(box.import(file)).toMatchObject({ calls: 3, new_calls: 0 });
  expect(box.calls().map(({ id, ts, outcome }) => [id, ts, outcome])).toEqual([
    [stored[0].id, at(1), 'ok'],
    [stored[1].id, at(3), 'error'],
    [stored[2].id, at(5), 'rejected'],
  ]);
});
