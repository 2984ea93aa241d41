import { argumentIgnored } from './argument-ignored.ts';
import {
  type ConnectionChange,
  type ConnectionDetector,
  definitionChanged,
  diedUnasked,
  leftCallsUnanswered,
} from './connection-changes.ts';
import type { Detector } from './detector.ts';
import { oversizedResult } from './oversized-result.ts';
import { ownerChanged } from './owner-changed.ts';
import { slow } from './slow.ts';
import { errorBurst, loop } from './streaks.ts';
import { undelivered, unknownServer, unknownTool } from './unreached.ts';

interface Anomaly {
  /** Follows the name of the server, or of the tool and its server. */
  says: string;
  /** Grouped by server alone, not by tool. */
  ofServer?: boolean;
  /** Finds it among calls. */
  detector?: Detector<unknown>;
  /** Finds it in a change to a connection. */
  inConnection?: ConnectionDetector;
}

/** Worst first. */
const anomalies = {
  owner_changed: { says: 'began to get the calls after a restart', detector: ownerChanged },
  undelivered: { says: 'was addressed, but its wrapper saw no such call', detector: undelivered },
  argument_ignored: { says: 'seems to ignore an argument', detector: argumentIgnored },
  server_crashed: {
    says: 'crashed or hung',
    ofServer: true,
    detector: leftCallsUnanswered,
    inConnection: diedUnasked,
  },
  definition_changed: { says: 'changed its tools', ofServer: true, inConnection: definitionChanged },
  error_burst: { says: 'failed five or more times in a row', ofServer: true, detector: errorBurst },
  unknown_server: { says: 'was called while it was not connected', ofServer: true, detector: unknownServer },
  unknown_tool: { says: 'was addressed, but the tool is unknown to the client', detector: unknownTool },
  loop: { says: 'got the same call, with the same result, five or more times in a row', detector: loop },
  oversized_result: { says: 'returned about 25,000 tokens or more', detector: oversizedResult },
  slow: { says: 'was far slower than it usually is', detector: slow },
} satisfies Record<string, Anomaly>;

export type AnomalyKind = keyof typeof anomalies;

export const ANOMALY_KINDS = Object.keys(anomalies) as AnomalyKind[];

export const anomalyOf = (kind: AnomalyKind): Anomaly => anomalies[kind];

export function findConnectionAnomalies(change: ConnectionChange): { kind: AnomalyKind; detail: string }[] {
  const found = [];
  for (const kind of ANOMALY_KINDS) {
    const detail = anomalyOf(kind).inConnection?.(change);
    if (detail !== undefined) found.push({ kind, detail });
  }
  return found;
}

export interface Occurrence {
  kind: AnomalyKind;
  server_name: string;
  tool_name: string | null;
  detail: string | null;
  quote: string | null;
}

/** A sentence without its full stop. */
export function describeAnomaly({ kind, server_name, tool_name, detail, quote }: Occurrence): string {
  const { says, ofServer } = anomalyOf(kind);
  const subject = ofServer ? server_name : `${tool_name} on ${server_name}`;
  return [`${subject} ${says}`, [detail, quote].filter(Boolean).join(', ')].filter(Boolean).join(': ');
}
