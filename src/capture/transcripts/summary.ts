// Counts what an import finds.
import type { CallRecord } from '../../model/call.ts';
import type { ImportSummary } from '../../model/import-summary.ts';
import type { Transcript } from './files/open.ts';
import type { TranscriptCall, TranscriptFormat } from './format.ts';
import type { AddResult } from './ledger/ledger.ts';
import type { TranscriptReader } from './reader.ts';

const MAX_NAMES = 100;

export const emptySummary = (): ImportSummary => ({
  files: 0,
  calls: 0,
  new_calls: 0,
  formats: [],
  skipped_lines: [],
  unread_files: [],
  unresolved: [],
  unmarked_tools: [],
  unattributable: 0,
  undated: 0,
  unread_fields: {},
  pruned: 0,
});

function increment(
  summary: ImportSummary,
  { id, title }: TranscriptFormat,
  field: 'files' | 'calls' | 'new_calls',
) {
  const counts = summary.formats.find(({ format }) => format === id);
  if (counts) counts[field]++;
  else summary.formats.push({ format: id, title, files: 0, calls: 0, new_calls: 0, [field]: 1 });
  summary[field]++;
}

export function countFile(
  summary: ImportSummary,
  { format, file, layout }: Transcript,
  { lines, first }: TranscriptReader['skipped'],
): void {
  increment(summary, format, 'files');
  if (lines > 0)
    summary.skipped_lines.push({ file, lines, first_line: layout === 'lines' ? first : undefined });
}

export function countCall(
  summary: ImportSummary,
  format: TranscriptFormat,
  { unreadField }: TranscriptCall,
  record: CallRecord,
  added: AddResult,
): void {
  if (added === 'pruned') summary.pruned++;
  if (added === 'pruned' || added === 'again') return;
  increment(summary, format, 'calls');
  if (added === 'new') increment(summary, format, 'new_calls');
  if (record.unattributable) summary.unattributable++;
  if (record.ts_inferred) summary.undated++;
  if (unreadField) summary.unread_fields[unreadField] = (summary.unread_fields[unreadField] ?? 0) + 1;
  if (record.candidates) countUnresolved(summary, record.exposed_name ?? record.tool_name, record.candidates);
}

function countUnresolved({ unresolved }: ImportSummary, name: string, candidates: string[]): void {
  const entry = unresolved.find((entry) => entry.name === name);
  if (entry) entry.calls++;
  else if (unresolved.length < MAX_NAMES) unresolved.push({ name, calls: 1, candidates });
}

export function countUnmarkedTool({ unmarked_tools: names }: ImportSummary, name = ''): void {
  if (names.length < MAX_NAMES && !names.includes(name)) names.push(name);
}
