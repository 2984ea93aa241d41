// What a contested call adds to the habits by which later calls are judged.
import type { Case } from './case.ts';
import { succeeded } from './evidence/repeats.ts';
import type { DecidedVerdict } from './verdict.ts';

export interface Teaching {
  /** Where the call belonged. */
  server: string;
  /** The user said so of this very call. */
  labelled: boolean;
  /** The user's request may have chosen that server. */
  requested: boolean;
}

/** A flagged call teaches nothing, or a mistake that is repeated would become the habit. A label always teaches. */
export function learnFrom(call: Case, { verdict, meant_server }: DecidedVerdict): Teaching | undefined {
  const { record, label, isWrite, planned, request } = call;
  if (label) {
    const server = label.label === 'right' ? record.server_name : meant_server;
    return server ? { server, labelled: true, requested: false } : undefined;
  }
  const worked = succeeded(record, isWrite) || record.outcome === 'unknown';
  if (!worked || verdict === 'wrong' || verdict === 'suspect') return undefined;
  const isChosen = request.open.length < planned.rivals.length && !planned.request?.several;
  // "I like how acme does it, set up the same" reads from a server that it mentions, and writes elsewhere.
  const stances = Object.values(planned.request?.words ?? {});
  const isOnlyALook =
    !isWrite && stances.length > 0 && stances.every((one) => one === 'mentioned' || one === 'for_writes');
  const requested = isChosen && !isOnlyALook;
  return { server: record.server_name, labelled: false, requested };
}
