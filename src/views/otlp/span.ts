// A call as a span under OpenTelemetry's conventions for MCP.
import { hash } from 'node:crypto';
import {
  type Attributes,
  type HrTime,
  isSpanContextValid,
  SpanKind,
  SpanStatusCode,
  TraceFlags,
} from '@opentelemetry/api';
import { detectResources, envDetector, resourceFromAttributes } from '@opentelemetry/resources';
import type { ReadableSpan } from '@opentelemetry/sdk-trace-base';
import { type JudgedCall, recordIn } from '../../db/judged-calls.ts';
import { version } from '../../package.ts';
import { type CallRecord, isFailure } from '../../record/call.ts';
import { stringifyExact } from '../../record/exact-json.ts';
import { asString } from '../../record/json.ts';

/** What the call's session knows. */
export interface Wire {
  protocol: string | null;
  transport: string | null;
}

const TRANSPORTS = new Map([
  ['stdio', 'pipe'],
  ['http', 'tcp'],
]);

const resource = resourceFromAttributes({ 'service.name': 'mcp-attrib' }).merge(
  detectResources({ detectors: [envDetector] }),
);
const instrumentationScope = { name: 'mcp-attrib', version };

const hrTime = (ms: number, more = 0): HrTime => {
  const nanoseconds = (ms % 1000) * 1e6 + Math.round(more * 1e6);
  return [Math.floor(ms / 1000) + Math.floor(nanoseconds / 1e9), nanoseconds % 1e9];
};

const amount = (value: unknown) =>
  typeof value === 'number' && value >= 0 && value < 2 ** 32 ? value : undefined;

function parentOf(traceparent: unknown) {
  const [, traceId = '', spanId = ''] =
    /^[\da-f]{2}-([\da-f]{32})-([\da-f]{16})-/.exec(asString(traceparent) ?? '') ?? [];
  const parent = { traceId, spanId, traceFlags: TraceFlags.SAMPLED, isRemote: true };
  return isSpanContextValid(parent) ? parent : undefined;
}

function errorTypeOf({ outcome, error_code }: CallRecord): string | undefined {
  if (outcome === 'unanswered' || outcome === 'blocked') return outcome;
  if (!isFailure(outcome)) return undefined;
  return typeof error_code === 'number' ? `${error_code}` : 'tool_error';
}

/** Only what is named here leaves the machine. Of the evidence that is its kinds, since its messages quote arguments. */
function attributesOf(
  record: CallRecord,
  { judged }: JudgedCall,
  wire: Wire | undefined,
  withArgs: boolean,
): Attributes {
  const unlessEmpty = (names: string[]) => (names.length > 0 ? names : undefined);
  const attributes = {
    'mcp.method.name': 'tools/call',
    'mcp.protocol.version': wire?.protocol,
    'gen_ai.operation.name': 'execute_tool',
    'gen_ai.tool.name': record.tool_name,
    'gen_ai.tool.call.id': asString(record.client_call_id),
    'gen_ai.tool.call.arguments': withArgs ? stringifyExact(record.args_summary) : undefined,
    'gen_ai.conversation.id': asString(record.conversation_id),
    'jsonrpc.request.id': asString(record.request_id),
    'network.transport': TRANSPORTS.get(wire?.transport ?? ''),
    'error.type': errorTypeOf(record),
    'rpc.response.status_code': typeof record.error_code === 'number' ? `${record.error_code}` : undefined,
    'mcp_attrib.call.id': record.id,
    'mcp_attrib.server.name': record.server_name,
    'mcp_attrib.verdict': judged.verdict,
    'mcp_attrib.meant_server': judged.meant_server,
    'mcp_attrib.rivals': unlessEmpty(judged.rivals),
    'mcp_attrib.collides_with': unlessEmpty(judged.collides_with),
    'mcp_attrib.evidence': unlessEmpty(judged.evidence.map(({ kind }) => kind)),
    'mcp_attrib.outcome': record.outcome,
    'mcp_attrib.result_bytes': amount(record.result_bytes),
    'mcp_attrib.origin': judged.origin,
    'mcp_attrib.client': asString(record.client),
    'mcp_attrib.project': asString(record.project),
    'mcp_attrib.session': asString(record.session),
    'mcp_attrib.store': judged.store,
  };
  return Object.fromEntries(Object.entries(attributes).filter(([, value]) => value != null)) as Attributes;
}

/** Built by hand and not by a tracer, whose ids would be random: these come from the call's own. */
export function spanOf(call: JudgedCall, wire: Wire | undefined, withArgs: boolean): ReadableSpan {
  const record = recordIn(call);
  const digest = hash('sha256', record.id);
  const parent = parentOf(record.traceparent);
  const context = {
    traceId: parent?.traceId ?? digest.slice(16, 48),
    spanId: digest.slice(0, 16),
    traceFlags: TraceFlags.SAMPLED,
  };
  // OTLP has no times before 1970, and a collector would refuse the whole batch.
  const [start, took] = [Math.max(0, Date.parse(call.ts)), amount(record.duration_ms)];
  return {
    name: `tools/call ${record.tool_name}`,
    kind: SpanKind.CLIENT,
    spanContext: () => context,
    parentSpanContext: parent,
    startTime: hrTime(start),
    endTime: hrTime(start, took),
    duration: hrTime(0, took),
    status: errorTypeOf(record)
      ? { code: SpanStatusCode.ERROR, message: withArgs ? asString(record.error_head) : undefined }
      : { code: SpanStatusCode.UNSET },
    attributes: attributesOf(record, call, wire, withArgs),
    links: [],
    events: [],
    ended: true,
    resource,
    instrumentationScope,
    droppedAttributesCount: 0,
    droppedEventsCount: 0,
    droppedLinksCount: 0,
  };
}
