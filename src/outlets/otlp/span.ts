// Turns a call into a span under OpenTelemetry's conventions for MCP, in OTLP's JSON encoding.

import { hash } from 'node:crypto';
import { stringifyExact } from '../../base/exact-json.ts';
import { version } from '../../base/package.ts';
import type { CallRecord } from '../../model/call.ts';
import { type IndexedCall, recordIn } from '../../reports/calls.ts';
import type { WireSession } from '../../reports/export.ts';

type Attributes = Record<string, string | number | string[] | null | undefined>;
export type OtlpSpan = ReturnType<typeof toSpan>;

/** A longer one could overflow the span's end time, and a collector would refuse the whole batch. */
const MAX_DURATION_MS = 2 ** 32;
const CLIENT_KIND = 3;
const STATUS = { unset: 0, error: 2 };
const FLAGS = { sampled: 0x01, knowsIfParentIsRemote: 0x100, parentIsRemote: 0x200 };
/** The first revision of MCP that has no sessions. */
const STATELESS_SINCE = '2026-07-28';

const TRANSPORTS = new Map([
  ['stdio', 'pipe'],
  ['http', 'tcp'],
]);

function parseTraceparent(traceparent = '') {
  const [, traceId, spanId, flags = ''] =
    /^[\da-f]{2}-(?!0{32})([\da-f]{32})-(?!0{16})([\da-f]{16})-([\da-f]{2})/.exec(traceparent) ?? [];
  return traceId ? { traceId, spanId, sampled: Number.parseInt(flags, 16) & FLAGS.sampled } : undefined;
}

/** A `soft_error` is our guess from a result's text, and must not count in the error rates of a collector. */
function errorType({ outcome, error_code }: CallRecord): string | undefined {
  if (outcome === 'unanswered' || outcome === 'blocked') return outcome;
  if (outcome !== 'error') return undefined;
  return error_code?.toString() ?? 'tool_error';
}

function encodeValue(value: string | number | string[]): object {
  if (Array.isArray(value)) return { arrayValue: { values: value.map(encodeValue) } };
  if (typeof value === 'string') return { stringValue: value };
  return Number.isInteger(value) ? { intValue: value } : { doubleValue: value };
}

const encodeAttributes = (attributes: Attributes) =>
  Object.entries(attributes).flatMap(([key, value]) =>
    value == null ? [] : { key, value: encodeValue(value) },
  );

/** Only what is named here leaves the machine. Of the evidence that is its kinds, since its messages quote arguments. */
function spanAttributes(
  record: CallRecord,
  { analysis }: IndexedCall,
  wire: WireSession | undefined,
  withArgs: boolean,
): Attributes {
  const unlessEmpty = (names: string[]) => (names.length > 0 ? names : undefined);
  const [, host, port] = /^\[?(.+?)\]?:(\d+)$/.exec(wire?.server_address ?? '') ?? [];
  const hasSession = wire?.protocol && wire.protocol < STATELESS_SINCE;
  return {
    'mcp.method.name': 'tools/call',
    'mcp.protocol.version': wire?.protocol,
    // The server's own Mcp-Session-Id works like a password, so the id of the wrapper's run stands in for it.
    'mcp.session.id': hasSession ? record.session : undefined,
    'server.address': host,
    'server.port': port && Number(port),
    'gen_ai.operation.name': 'execute_tool',
    'gen_ai.tool.name': record.tool_name,
    'gen_ai.tool.call.id': record.client_call_id,
    'gen_ai.tool.call.arguments': withArgs ? stringifyExact(record.args_summary) : undefined,
    'gen_ai.conversation.id': record.conversation_id,
    'jsonrpc.request.id': record.request_id,
    'network.transport': TRANSPORTS.get(wire?.transport ?? ''),
    'error.type': errorType(record),
    'rpc.response.status_code': record.error_code?.toString(),
    'mcp_attrib.call.id': record.id,
    'mcp_attrib.server.name': record.server_name,
    'mcp_attrib.verdict': analysis.verdict,
    'mcp_attrib.meant_server': analysis.meant_server,
    'mcp_attrib.rivals': unlessEmpty(analysis.rivals),
    'mcp_attrib.collides_with': unlessEmpty(analysis.collides_with),
    'mcp_attrib.evidence': unlessEmpty(analysis.evidence.map(({ kind }) => kind)),
    'mcp_attrib.outcome': record.outcome,
    'mcp_attrib.result_bytes': record.result_bytes,
    'mcp_attrib.origin': analysis.origin,
    'mcp_attrib.client': record.client,
    'mcp_attrib.project': record.project,
    'mcp_attrib.session': record.session,
    'mcp_attrib.store': analysis.store,
  };
}

/** The span's ids derive from the call's, so a call that is sent twice is the same span both times. */
export function toSpan(call: IndexedCall, wire: WireSession | undefined, withArgs: boolean) {
  const record = recordIn(call);
  const digest = hash('sha256', record.id);
  const parent = parseTraceparent(record.traceparent);
  // OTLP has no times before 1970, and a collector would refuse the whole batch.
  const start = BigInt(Math.max(0, Date.parse(call.ts))) * 1_000_000n;
  const duration = BigInt(Math.round(Math.min(record.duration_ms ?? 0, MAX_DURATION_MS) * 1e6));
  return {
    traceId: parent?.traceId ?? digest.slice(16, 48),
    spanId: digest.slice(0, 16),
    parentSpanId: parent?.spanId,
    flags: FLAGS.knowsIfParentIsRemote | (parent ? FLAGS.parentIsRemote | parent.sampled : FLAGS.sampled),
    name: `tools/call ${record.tool_name}`,
    kind: CLIENT_KIND,
    startTimeUnixNano: `${start}`,
    endTimeUnixNano: `${start + duration}`,
    attributes: encodeAttributes(spanAttributes(record, call, wire, withArgs)),
    status: errorType(record)
      ? { code: STATUS.error, message: withArgs ? record.error_head : undefined }
      : { code: STATUS.unset },
  };
}

export const toExportRequest = (spans: OtlpSpan[], resource: Attributes) => ({
  resourceSpans: [
    {
      resource: { attributes: encodeAttributes(resource) },
      scopeSpans: [{ scope: { name: 'mcp-attrib', version }, spans }],
    },
  ],
});
