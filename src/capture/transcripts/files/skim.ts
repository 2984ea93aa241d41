// Most transcripts hold no MCP call. All that counts in such a file is how it opens and which tools it lists, and
// those few lines can be found without parsing the others.
import type { ConversationInfo, Listener } from '../format.ts';
import type { TranscriptEntry } from './entries.ts';
import { holdsAny, type Transcript } from './open.ts';

const MAX_KEPT_BYTES = 4 << 20;

/** Notes which kinds of things a format reports. */
class Probe implements Listener {
  conversation: ConversationInfo = {};
  readonly heard = new Set<'enter' | 'call' | 'toolList'>();

  enter(conversation: ConversationInfo): void {
    this.conversation = conversation;
    this.heard.add('enter');
  }

  call(): void {
    this.heard.add('call');
  }

  toolList(tools: unknown[], coverage: string): void {
    if (tools.length > 0 || coverage === 'all') this.heard.add('toolList');
  }

  prompt(): void {}
  note(): void {}
  rename(): void {}
  end(): void {}
}

/** The entries that count, or undefined if the whole file has to be read. */
function findEntries(transcript: Transcript, marks: string[]): TranscriptEntry[] | undefined {
  const probe = new Probe();
  const kept: TranscriptEntry[] = [];
  let keptBytes = 0;
  /** Returns false if the entry holds a call, or may have held one before it was damaged. */
  const hear = ({ records }: TranscriptEntry) => {
    probe.heard.clear();
    for (const record of records ?? []) transcript.format.read(record, probe);
    return records !== undefined && !probe.heard.has('call');
  };
  const keep = (entry: TranscriptEntry) => {
    kept.push(entry);
    keptBytes += entry.next - entry.at;
    return keptBytes <= MAX_KEPT_BYTES;
  };

  for (const entry of transcript.entries(0)) {
    if (!hear(entry) || !keep(entry)) return undefined;
    if (probe.conversation.id && probe.conversation.project) break;
  }
  const last = kept.at(-1);
  if (!last || last.next === last.at) return undefined;
  for (const entry of transcript.entries(last.next, holdsAny(marks))) {
    // The start of a second conversation may lie in the lines that were passed over.
    if (!hear(entry) || probe.heard.has('enter')) return undefined;
    if (probe.heard.has('toolList') && !keep(entry)) return undefined;
  }
  return kept;
}

/**
 * A transcript without MCP calls, cut down to the entries that count. Undefined for any other. No cursor is saved
 * for a skimmed file, so one that later gains a call is read from its start.
 */
export function skim(transcript: Transcript): Transcript | undefined {
  const { marks } = transcript.format;
  if (!marks || transcript.layout !== 'lines') return undefined;
  try {
    const kept = findEntries(transcript, marks);
    return (
      kept && { ...transcript, layout: 'skimmed', entries: (from) => kept.filter(({ at }) => at >= from) }
    );
  } catch {
    // The full reading meets the same fault, and reports it.
    return undefined;
  }
}
