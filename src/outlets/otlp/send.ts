import { progressBar } from '../../base/progress.ts';
import type { Filters } from '../../model/filters.ts';
import { callsIndexedAfter, type IndexedCall, recordIn } from '../../reports/calls.ts';
import { queryCallIds, queryWireSession } from '../../reports/export.ts';
import type { Index } from '../../reports/lookups.ts';
import { markOf } from '../../reports/new-calls.ts';
import type { Collector } from './collector.ts';
import type { ExportLedger } from './ledger.ts';
import { toSpan } from './span.ts';

const BATCH = 500;
const LONGEST_CALL_MS = 3_600_000;

export interface ExportJob {
  collector: Collector;
  ledger: ExportLedger;
  filters: Filters;
  withArgs: boolean;
  sent: number;
  /** The calls that the latest pass left for later. */
  waiting: number;
}

/** A transcript shows a running call as unanswered, and a span cannot be corrected once it is sent. */
const mayBeRunning = (call: IndexedCall) =>
  call.analysis.origin === 'transcript' &&
  recordIn(call).outcome === 'unanswered' &&
  Math.abs(Date.now() - Date.parse(call.ts)) < LONGEST_CALL_MS;

/** Sends the calls that the collector has not had. A batch is marked as sent only once it has been accepted. */
export async function sendNewCalls(index: Index, job: ExportJob): Promise<void> {
  const { collector, ledger, filters, withArgs } = job;
  const { build, seq: end } = markOf(index);
  const scope = JSON.stringify([build, filters]);
  const idsOf = (call: IndexedCall) => queryCallIds(index, call);

  const start = ledger.readPosition(scope);
  const progress = progressBar();
  let resumeAt = end;
  job.waiting = 0;
  try {
    for (let seq = start; seq < end; ) {
      const page = callsIndexedAfter(index, filters, seq, BATCH);
      seq = page[BATCH - 1]?.seq ?? end;
      const unsent = page.filter((call) => !idsOf(call).some(ledger.has));
      const waiting = unsent.filter(mayBeRunning);
      const ready = unsent.filter((call) => !waiting.includes(call));
      if (ready.length > 0)
        await collector.send(ready.map((call) => toSpan(call, queryWireSession(index, call), withArgs)));
      if (waiting[0]) resumeAt = Math.min(resumeAt, waiting[0].seq - 1);
      ledger.markSent(ready.flatMap(idsOf), scope, Math.min(seq, resumeAt));
      job.sent += ready.length;
      job.waiting += waiting.length;
      progress.update('Exporting', (seq - start) / (end - start));
    }
  } finally {
    progress.done();
  }
}
