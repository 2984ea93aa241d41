import type { CallRecord } from '../../model/call.ts';
import type { Transcript } from './files/open.ts';
import type { TranscriptCall, TranscriptFormat } from './format.ts';
import type { ImportLedger } from './ledger.ts';
import type { Reading, Sighting } from './read-state.ts';

const MAX_NAMES = 100;

export interface Counts {
  format: string;
  title: string;
  files: number;
  calls: number;
  new_calls: number;
}

/** What an import found. A call that it met several times counts once. */
export class ImportSummary {
  readonly formats = new Map<TranscriptFormat, Counts>();
  readonly skippedLines: { file: string; lines: number; first_line?: number }[] = [];
  readonly unreadFiles: { file: string; reason: string }[] = [];
  /** By the name that the transcript used. */
  readonly unresolved = new Map<string, { name: string; calls: number; candidates: string[] }>();
  /** Tools that may or may not belong to an MCP server. */
  readonly unmarked = new Set<string>();
  /** For each field that could not be read, the number of such calls. */
  readonly unreadFields = new Map<string, number>();
  unattributable = 0;
  undated = 0;
  pruned = 0;

  private of(format: TranscriptFormat): Counts {
    const counts = this.formats.get(format) ?? {
      format: format.id,
      title: format.title,
      files: 0,
      calls: 0,
      new_calls: 0,
    };
    this.formats.set(format, counts);
    return counts;
  }

  read({ format, file, layout }: Transcript, { lines, first }: Reading['skipped']): void {
    this.of(format).files++;
    if (lines > 0)
      this.skippedLines.push({ file, lines, first_line: layout === 'lines' ? first : undefined });
  }

  count(
    format: TranscriptFormat,
    record: CallRecord,
    added: ReturnType<ImportLedger['add']>,
    call?: TranscriptCall,
  ): void {
    if (added === 'pruned') this.pruned++;
    if (added === 'pruned' || added === 'again') return;
    const counts = this.of(format);
    counts.calls++;
    if (added === 'new') counts.new_calls++;
    if (record.unattributable) this.unattributable++;
    if (record.ts_inferred) this.undated++;
    const field = call?.unreadField;
    if (field) this.unreadFields.set(field, (this.unreadFields.get(field) ?? 0) + 1);
    if (!record.candidates) return;
    const name = record.exposed_name ?? record.tool_name;
    const entry = this.unresolved.get(name) ?? { name, calls: 0, candidates: record.candidates };
    entry.calls++;
    if (this.unresolved.size < MAX_NAMES) this.unresolved.set(name, entry);
  }

  passOver({ call }: Sighting): void {
    if (this.unmarked.size < MAX_NAMES) this.unmarked.add(call.name.exposed ?? '');
  }
}
