import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { createGunzip } from 'node:zlib';
import { expect, onTestFinished, test } from 'vitest';
import { connected, deadUrl } from '../mcp/servers.ts';
import { sandbox } from '../support/sandbox.ts';
import { until, wrappedMock } from '../support/wrapper.ts';
import { logCalls, numbered, start } from './dashboard/support.ts';

const plain = (value) => value.arrayValue?.values.map(plain) ?? Object.values(value)[0];
const attributesIn = ({ attributes }) =>
  Object.fromEntries(attributes.map(({ key, value }) => [key, plain(value)]));

/** An OTLP receiver. `answer` gets the number of the request, and may return [status, headers, body]. */
async function collector(answer = (_n) => undefined, create = createServer) {
  const [spans, requests] = [[], []];
  const server = create(async (request, response) => {
    const body = await json(
      request.headers['content-encoding'] === 'gzip' ? request.pipe(createGunzip()) : request,
    );
    const resource = attributesIn(body.resourceSpans[0].resource);
    requests.push({ url: request.url, headers: request.headers, resource, at: performance.now() });
    const [status, headers, reply = {}] = answer(requests.length) ?? [200];
    for (const span of status === 200 ? body.resourceSpans[0].scopeSpans[0].spans : [])
      spans.push({
        ...span,
        attributes: attributesIn(span),
      });
    response.writeHead(status, headers).end(JSON.stringify(reply));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const ids = () => spans.map(({ attributes }) => attributes['mcp_attrib.call.id']);
  return { url: `http://127.0.0.1:${server.address().port}`, spans, requests, ids };
}

const exportTo = (box, { url }, flags = [], env = {}) =>
  start(box, ['export', '--otlp', url, ...flags], env).ended;
const idsOf = (calls) => calls.map(({ id }) => id);

test('a wrapped call becomes a span under the MCP conventions, in the trace of its caller', async () => {
  const [box, otlp] = [sandbox(), await collector()];
  const [traceId, parentSpanId] = ['4bf92f3577b34da6a3ce929d0e0e4736', '00f067aa0ba902b7'];
  const wrappers = [
    await wrappedMock(box, 'github', ['create_issue']),
    await wrappedMock(box, 'linear', ['create_issue']),
  ];
  await wrappers[1].call('create_issue', { title: 'x' }, { traceparent: `00-${traceId}-${parentSpanId}-01` });
  await Promise.all(wrappers.map((wrapper) => wrapper.close()));
  const [call] = box.calls();
  box.run(['label', call.id, 'wrong']);

  const { status } = await exportTo(box, otlp, [], {
    OTEL_EXPORTER_OTLP_HEADERS: 'authorization=Bearer%20abc',
  });
  expect(status).toBe(0);
  expect(otlp.requests).toMatchObject([{ url: '/v1/traces', headers: { authorization: 'Bearer abc' } }]);
  const attributes = {
    'mcp.method.name': 'tools/call',
    'gen_ai.tool.name': 'create_issue',
    'gen_ai.operation.name': 'execute_tool',
    'jsonrpc.request.id': call.request_id,
    'mcp.protocol.version': '2025-06-18',
    'network.transport': 'pipe',
    'mcp_attrib.server.name': 'linear',
    'mcp_attrib.verdict': 'wrong',
    'mcp_attrib.meant_server': 'github',
    'mcp_attrib.evidence': ['label'],
  };
  expect(otlp.spans).toMatchObject([
    { name: 'tools/call create_issue', kind: 3, traceId, parentSpanId, attributes },
  ]);
  const [began, ended] = [otlp.spans[0].startTimeUnixNano, otlp.spans[0].endTimeUnixNano].map(BigInt);
  expect([Number(began / 1_000_000n), Number(ended - began) / 1e6]).toEqual([
    Date.parse(call.ts),
    call.duration_ms,
  ]);
});

test('arguments and error text are sent only with --with-args, and a call keeps its ids when resent', async () => {
  const [box, otlp] = [sandbox(), await collector()];
  const secrets = {
    args_summary: { title: 'layoffs' },
    error_head: 'no board layoffs',
    mismatch: { key: 'a', asked: 'layoffs', got: 'b' },
  };
  logCalls(box.store, [
    { id: 'a', outcome: 'error', error_code: -32602, ...secrets },
    { id: 'b', outcome: 'soft_error', traceparent: `00-${'0'.repeat(32)}-${'0'.repeat(16)}-01` },
    { id: 'c', outcome: 'error' },
  ]);
  await exportTo(box, otlp);
  expect(JSON.stringify(otlp.spans)).not.toContain('layoffs');
  expect(otlp.spans.map(({ status, attributes }) => [status.code, attributes['error.type']])).toEqual([
    [2, '-32602'],
    [0, undefined],
    [2, 'tool_error'],
  ]);
  expect(otlp.spans[1].traceId).not.toMatch(/^0+$/);

  await exportTo(box, otlp, ['--resend', '--with-args']);
  expect(otlp.spans[3]).toMatchObject({
    spanId: otlp.spans[0].spanId,
    traceId: otlp.spans[0].traceId,
    status: { message: 'no board layoffs' },
    attributes: { 'gen_ai.tool.call.arguments': '{"title":"layoffs"}' },
  });
});

test('a refusal, a rebuilt index, a late old call and a wider filter lose and repeat nothing', async () => {
  const [box, otlp] = [sandbox(), await collector((n) => (n === 2 ? [401] : undefined))];
  const calls = [...numbered(1200), { id: 'other', server_name: 'mail' }];
  logCalls(box.store, calls);
  const refused = await exportTo(box, otlp, ['--server', 'notes']);
  expect(refused).toMatchObject({ status: 2, stderr: expect.stringContaining('OTEL_EXPORTER_OTLP_HEADERS') });
  expect(otlp.requests.length).toBe(2);

  await exportTo(box, otlp, ['--server', 'notes']);
  expect(otlp.spans.length).toBe(1200);
  await exportTo(box, otlp);
  rmSync(join(box.store, 'attrib.db'));
  logCalls(box.store, [{ id: 'old', ts: '2026-01-01T00:00:00.000Z' }]);
  await exportTo(box, otlp);
  expect(otlp.ids()).toEqual([...idsOf(calls), 'old']);

  const second = await collector();
  expect(JSON.parse((await exportTo(box, second, ['--json'])).stdout).sent).toBe(1202);
});

test('a call in a transcript and on the wire is one span, and waits while it may be running', async () => {
  const [box, otlp] = [sandbox(), await collector()];
  const running = { id: 'running', ts: new Date().toISOString(), outcome: 'unanswered' };
  logCalls(box.store, [running, { id: 'told', ts: running.ts, client_call_id: 'toolu_1' }], 'imported');
  expect((await exportTo(box, otlp)).stdout).toContain('Left for later');
  logCalls(box.store, [{ id: 'seen', ts: running.ts, client_call_id: 'toolu_1' }]);
  logCalls(box.store, [{ ...running, outcome: 'ok' }], 'imported');
  await exportTo(box, otlp);
  expect(otlp.ids()).toEqual(['told', 'running']);
  expect(otlp.spans[1].attributes['mcp_attrib.outcome']).toBe('ok');
});

test('a busy collector is retried after its Retry-After, and a partial success is told but not retried', async () => {
  const partialSuccess = { rejectedSpans: 1, errorMessage: 'too old' };
  const [box, otlp] = [
    sandbox(),
    await collector((n) => (n === 1 ? [429, { 'retry-after': '2' }] : [200, {}, { partialSuccess }])),
  ];
  logCalls(box.store, numbered(2));
  expect(await exportTo(box, otlp)).toMatchObject({ status: 0, stderr: expect.stringContaining('too old') });
  expect(otlp.requests.length).toBe(2);
  expect(otlp.requests[1].at - otlp.requests[0].at).toBeGreaterThan(1900);
});

test('--follow outlasts an outage, sends new calls, and keeps a second export out', async () => {
  const [box, otlp] = [sandbox(), await collector((n) => (n === 1 ? [503] : undefined))];
  logCalls(box.store, numbered(1));
  const url = `${otlp.url}/v1/traces?key=hush`;
  const { output } = start(box, ['export', '--otlp', url, '--follow'], { OTEL_EXPORTER_OTLP_TIMEOUT: '700' });
  await until(() => output.stderr.includes('Trying again'));
  expect(await exportTo(box, { url })).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('Another export'),
  });
  await until(() => otlp.spans.length > 0);
  logCalls(box.store, [{ id: 'new' }]);
  await until(() => otlp.ids().includes('new'));
  expect([...new Set(otlp.ids())]).toEqual(['call-0', 'new']);
  expect(output.stdout + output.stderr).not.toContain('hush');
});

test('--follow keeps to a Retry-After that is longer than the exporter waits', async () => {
  const [box, otlp] = [sandbox(), await collector(() => [429, { 'retry-after': '120' }])];
  logCalls(box.store, numbered(1));
  const { output } = start(box, ['export', '--otlp', otlp.url, '--follow']);
  await until(() => output.stderr.includes('Trying again'));
  expect(output.stderr).toMatch(/status 429.*Trying again in 120 s/);
});

test('a URL without a scheme is refused with an example', () => {
  expect(sandbox().run(['export', '--otlp', 'localhost:4318'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('such as http://localhost:4318'),
  });
});

test("a span is sampled only if its caller's was", async () => {
  const [box, otlp] = [sandbox(), await collector()];
  const parent = (flags) => `00-${'a'.repeat(32)}-${'b'.repeat(16)}-${flags}`;
  logCalls(box.store, [
    { id: 'a', traceparent: parent('00') },
    { id: 'b', traceparent: parent('03') },
    { id: 'c' },
  ]);
  await exportTo(box, otlp);
  expect(otlp.spans.map(({ flags }) => flags)).toEqual([0x300, 0x301, 0x101]);
});

test("a remote call names its server's address and a session, but not the server's own session id", async () => {
  const [{ server, wrapper, box }, otlp] = [await connected(), await collector()];
  await wrapper.call('echo');
  await wrapper.close();
  await exportTo(box, otlp);
  expect(otlp.spans[0].attributes).toMatchObject({
    'server.address': '127.0.0.1',
    'server.port': Number(new URL(server.url).port),
    'mcp.session.id': box.calls()[0].session,
  });
  const sessionId = server.got('echo')[0].headers['mcp-session-id'];
  expect(JSON.stringify([otlp.spans, box.logged('sessions')])).not.toContain(`"${sessionId}"`);
});

test('the OTEL_ variables set headers, compression and the resource, and those for traces win', async () => {
  const [box, otlp] = [sandbox(), await collector()];
  logCalls(box.store, numbered(1));
  const { stderr } = await exportTo(box, otlp, [], {
    OTEL_EXPORTER_OTLP_HEADERS: 'x-team=all, x-key = YQ==,',
    OTEL_EXPORTER_OTLP_TRACES_HEADERS: 'X-Team=traces',
    OTEL_EXPORTER_OTLP_COMPRESSION: 'none',
    OTEL_EXPORTER_OTLP_TRACES_COMPRESSION: 'gzip',
    OTEL_EXPORTER_OTLP_PROTOCOL: 'http/json',
    OTEL_RESOURCE_ATTRIBUTES: 'service.name=other,team=a%2Cb',
    OTEL_SERVICE_NAME: 'agents',
  });
  expect([stderr, otlp.spans.length]).toEqual(['', 1]);
  expect(otlp.requests[0]).toMatchObject({
    headers: {
      'x-team': 'traces',
      'x-key': 'YQ==',
      'content-encoding': 'gzip',
      'content-type': 'application/json',
    },
    resource: { 'service.name': 'agents', team: 'a,b' },
  });
});

test('a variable that cannot be followed is named, its secret is not, and the spans still go', async () => {
  const [box, otlp] = [sandbox(), await collector()];
  logCalls(box.store, numbered(1));
  const env = {
    OTEL_EXPORTER_OTLP_PROTOCOL: 'http/protobuf',
    OTEL_EXPORTER_OTLP_HEADERS: 'Bearer hush,a=hush%0A,b=hush%',
    OTEL_EXPORTER_OTLP_TIMEOUT: '10s',
    OTEL_EXPORTER_OTLP_COMPRESSION: 'zstd',
    OTEL_EXPORTER_OTLP_CERTIFICATE: 'missing.pem',
  };
  const { status, stderr } = await exportTo(box, otlp, [], env);
  expect([status, otlp.spans.length]).toEqual([0, 1]);
  for (const variable of Object.keys(env)) expect(stderr).toContain(variable);
  expect(stderr).not.toContain('hush');
});

test('a collector with its own CA and client certificates is reached through the variables for them', async () => {
  const box = sandbox();
  const [key, cert] = ['key.pem', 'cert.pem'].map((name) => join(box.home, name));
  const words =
    'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1';
  execFileSync('openssl', [...words.split(' '), '-keyout', key, '-out', cert], { stdio: 'ignore' });
  const tls = { key: readFileSync(key), cert: readFileSync(cert), ca: readFileSync(cert), requestCert: true };
  const otlp = await collector(undefined, (handler) => createSecureServer(tls, handler));
  const secure = { url: otlp.url.replace('http', 'https') };
  logCalls(box.store, numbered(1));
  const trusting = { OTEL_EXPORTER_OTLP_CERTIFICATE: cert };
  expect((await exportTo(box, secure, [], { ...trusting, OTEL_EXPORTER_OTLP_TIMEOUT: '500' })).status).toBe(
    2,
  );
  await exportTo(box, secure, [], {
    ...trusting,
    OTEL_EXPORTER_OTLP_CLIENT_CERTIFICATE: cert,
    OTEL_EXPORTER_OTLP_CLIENT_KEY: key,
  });
  expect(otlp.ids()).toEqual(['call-0']);
});

test('a collector that is down or never answers ends the export at the timeout, and no call is lost', async () => {
  const [box, silent] = [sandbox(), await collector(undefined, () => createServer())];
  logCalls(box.store, numbered(1));
  for (const [url, cause] of [
    [await deadUrl(), 'ECONNREFUSED'],
    [silent.url, 'timed out'],
  ]) {
    const { status, stderr } = await exportTo(box, { url }, [], { OTEL_EXPORTER_OTLP_TIMEOUT: '500' });
    expect([status, stderr.replaceAll('\n', ' ')]).toEqual([2, expect.stringContaining(cause)]);
  }
});
