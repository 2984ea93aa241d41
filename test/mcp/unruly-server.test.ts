// Whatever a remote server does, a call runs at most once and gets exactly one answer.
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Bridge } from '../../src/mcp/http/bridge.ts';
import { Endpoint } from '../../src/mcp/http/endpoint.ts';
import { Inbox } from '../../src/mcp/http/inbox.ts';
import { retryDelay } from '../../src/mcp/http/streamable.ts';
import { targetOf } from '../../src/mcp/net/target.ts';
import { until } from '../support/wrapper.ts';
import { answer, connected, json, scripted, stream, text } from './servers.ts';

const WARNING = 'may have been carried out';
const event = (data) => `data: ${data}\n\n`;
const result = (id) => answer(id, text('done'));
const ownError = (id, message) => JSON.stringify({ jsonrpc: '2.0', id, error: { code: -32000, message } });
const progress = (progressToken) =>
  JSON.stringify({
    jsonrpc: '2.0',
    method: 'notifications/progress',
    params: { progressToken, progress: 1 },
  });

function repeat(response, chunk) {
  const timer = setInterval(() => response.write(chunk), 20);
  response.on('close', () => clearInterval(timer));
}

/** The relay in this process, so that its limits can be short. `received` has each message for the client. */
async function bridgeTo(url, timeouts) {
  const received = [];
  const deliver = (line) => void received.push(...[JSON.parse(line)].flat());
  const inbox = new Inbox(deliver, undefined, { handshakeMs: 60_000, ...timeouts });
  const bridge = new Bridge(new Endpoint(targetOf('shop', url)), inbox, () => {});
  const send = (message) => bridge.send(Buffer.from(JSON.stringify(message)));
  send({ id: 'hello', method: 'initialize', params: {} });
  send({ method: 'notifications/initialized' });
  await bridge.finish();
  const answersTo = (id) => received.filter((message) => message.id === id);
  return { bridge, send, received, answersTo };
}

const call = (id) => ({ id, method: 'tools/call', params: { name: 'write', _meta: { progressToken: id } } });

/** What the server does with the HTTP reply, once the tool has run. */
const REPLIES = {
  answers: ({ response, id }) => json(response, result(id)),
  answersTwice: ({ response, id }) => stream(response).end(event(result(id)).repeat(2)),
  answersInABatch: ({ response, id }) =>
    json(response, `[${result(id)},${ownError(id, 'no')},${result(99)}]`),
  answersAnotherCall: ({ response, id }) => json(response, result(id + 1)),
  answersWithNullId: ({ response }) => json(response, ownError(null, 'unreadable')),
  answersWithIdAlone: ({ response, id }) => json(response, JSON.stringify({ id }), 500),
  truncates: ({ response, id }) => json(response, result(id).slice(0, 30)),
  hangsUp: ({ response }) => response.destroy(),
  staysSilent: () => {},
  trickles: ({ response }) => repeat(response.writeHead(200), ' '),
  accepts: ({ response }) => response.writeHead(202).end(),
  failsWith404: ({ response }) => response.writeHead(404).end('no such session in the shop'),
  failsWithOwn404: ({ response, id }) => json(response, ownError(id, 'Checkout session not found'), 404),
  failsWith502: ({ response }) => response.writeHead(502).end('<html>'),
  redirects: ({ response }) => response.writeHead(302, { location: '/mcp' }).end(),
  opensStream: ({ response }) => stream(response),
  keepsStreamAlive: ({ response }) => repeat(stream(response), ': alive\n\n'),
  reportsProgressForEver: ({ response, id }) => repeat(stream(response), event(progress(id))),
  asksToResume: ({ response, id }) => stream(response).end(`id: ${id}\nretry: 1\ndata:\n\n`),
  asksToResumeNextYear: ({ response, id }) =>
    stream(response).end(`id: ${id}\nretry: 31536000000\ndata:\n\n`),
};

/** What it does when a reply's stream is resumed. */
const RESUMES = {
  answers: REPLIES.answersTwice,
  sendsNothing: ({ response }) => stream(response).end(),
  asksAgain: REPLIES.asksToResume,
  refuses: ({ response }) => response.writeHead(404).end(),
  staysSilent: () => {},
};

/** What it does a moment after the reply. */
const AFTERWARDS = {
  nothing: () => {},
  answersOnListeningStream: ({ listening, id }) => listening?.write(event(result(id))),
  dropsListeningStream: ({ listening }) => listening?.destroy(),
  restarts: ({ listening, sessions }) => [sessions.clear(), listening?.destroy()],
};

const oneOf = (table) => fc.constantFrom(...Object.keys(table));
const plannedCall = fc.record({
  sessionExpiresFirst: fc.boolean(),
  reply: oneOf(REPLIES),
  resume: oneOf(RESUMES),
  afterwards: oneOf(AFTERWARDS),
});

async function expectOneAnswerEach({ calls, transport }) {
  const runs = calls.map(() => 0);
  let listening;
  const server = await scripted(({ verb, url, headers, method, tool, id, response }) => {
    const resumed = Number(headers['last-event-id']);
    if (calls[resumed]) return [RESUMES[calls[resumed].resume]({ response, id: resumed })];
    if (verb === 'GET' && transport !== 'no listening stream') {
      listening = stream(response);
      return [listening.write('retry: 1\nevent: endpoint\ndata: /post\n\n')];
    }
    if (transport === 'HTTP+SSE' && url === '/mcp') return response.writeHead(405).end();
    if (transport === 'HTTP+SSE' && method === 'initialize') listening.write(event(answer(id, {})));
    if (!tool) return false;
    runs[id]++;
    REPLIES[calls[id].reply]({ response, id });
    return setTimeout(() => AFTERWARDS[calls[id].afterwards]({ listening, id, sessions: forgettable }), 30);
  });
  // To run a call, answer a bare 404 and forget the session is the one lie that no client can see through.
  const mayForget = calls.every(({ reply }) => reply !== 'failsWith404');
  const forgettable = mayForget ? server.sessions : new Set();
  const { bridge, send, received, answersTo } = await bridgeTo(server.url, { requestMs: 100, totalMs: 500 });
  for (const [id, { sessionExpiresFirst }] of calls.entries()) {
    if (sessionExpiresFirst) forgettable.clear();
    send(call(id));
    await sleep(10);
  }
  await bridge.finish();
  // This leaves room for a second answer to arrive.
  await sleep(100);
  await bridge.close();

  expect(received.filter(({ method }) => !method)).toHaveLength(calls.length + 1);
  for (const id of calls.keys()) {
    expect(runs[id]).toBeLessThanOrEqual(1);
    expect(answersTo(id)).toHaveLength(1);
    const message = answersTo(id)[0].error?.message ?? '';
    if (runs[id] > 0 && message.startsWith('mcp-attrib:')) expect(message).toContain(WARNING);
  }
}

test('against a server that misbehaves at random, no call runs twice, hangs or gets two answers', () => {
  const plan = fc.record({
    calls: fc.array(plannedCall, { minLength: 1, maxLength: 6 }),
    transport: fc.constantFrom('listening stream', 'listening stream', 'no listening stream', 'HTTP+SSE'),
  });
  // Most of a plan's time is spent waiting, so several run side by side.
  const property = fc.asyncProperty(
    fc.array(plan, { minLength: 1, maxLength: 20, size: 'max' }),
    async (plans) => {
      await Promise.all(plans.map(expectOneAnswerEach));
    },
  );
  return fc.assert(property, { seed: 20260728, numRuns: 10, endOnFailure: true });
});

test.each(['its own stream', 'the listening stream'])(
  'a slow call that reports progress on %s is not cut off',
  async (where) => {
    const server = await scripted(({ verb, tool, response }) => (tool || verb === 'GET') && stream(response));
    const { bridge, send, answersTo } = await bridgeTo(server.url, { requestMs: 400, totalMs: 60_000 });
    const listening = await until(() => server.got('GET')[0]);
    send(call(1));
    const own = await until(() => server.got('write')[0]);
    repeat((where === 'its own stream' ? own : listening).response, event(progress(1)));
    await sleep(2000);
    own.response.write(event(result(1)));
    await bridge.finish();
    await bridge.close();
    expect(answersTo(1)).toEqual([JSON.parse(result(1))]);
  },
);

test('a subscription is not cut off at the limit for a request', async () => {
  const server = await scripted(
    ({ method, response }) => method === 'subscriptions/listen' && stream(response),
  );
  const { bridge, send, answersTo } = await bridgeTo(server.url, { requestMs: 1000, totalMs: 1000 });
  send({ id: 1, method: 'subscriptions/listen', params: {} });
  await sleep(1500);
  await bridge.close();
  expect(answersTo(1)).toEqual([]);
});

test('a server that echoes the id when its session has expired still gets the call, once', async () => {
  let [runs, expired] = [0, false];
  const { wrapper } = await connected(({ headers, tool, id, response }) => {
    if (expired && headers['mcp-session-id'] === 's1')
      return json(response, ownError(id, 'Session not found'), 404);
    if (tool) runs++;
    return false;
  });
  expired = true;
  expect([(await wrapper.call('write')).result, runs]).toEqual([text('ran write'), 1]);
});

test('a 404 from a tool that also ends its session is not repeated, and the next call gets a new session', async () => {
  const { server, wrapper } = await connected(({ tool, id, response }) => {
    if (tool !== 'write') return false;
    server.sessions.clear();
    return json(response, ownError(id, 'Checkout session not found'), 404);
  });
  expect((await wrapper.call('write')).error.message).toContain(WARNING);
  expect((await wrapper.call('echo')).result).toEqual(text('ran echo'));
  expect(server.got('write')).toHaveLength(1);
});

test('a call that never left is not said to have run', async () => {
  const { server, wrapper } = await connected(
    ({ response }) => void response.setHeader('connection', 'close'),
  );
  await new Promise((resolve) => server.server.close(resolve));
  const { message } = (await wrapper.call('write')).error;
  expect(message).toContain('refused the connection');
  expect(message).not.toContain(WARNING);
});

test('a stream is never reopened sooner than its server asked, however long that is', () =>
  fc.assert(
    fc.property(fc.nat(2 ** 31 - 1), fc.nat(2000), (retryMs, failures) => {
      expect(retryDelay({ retryMs }, failures)).toBeGreaterThanOrEqual(retryMs);
      expect(retryDelay({ retryMs }, failures)).toBeLessThanOrEqual(Math.max(retryMs, 30_000));
    }),
    { seed: 1 },
  ));
