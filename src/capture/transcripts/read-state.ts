// Follows a reader through one transcript: pairs calls with their results and hands them on in batches.
import { UserError } from '../../base/errors.ts';
import { isDocument, type TranscriptEntry } from './files/entries.ts';
import type { Transcript } from './files/open.ts';
import type {
  CallEnding,
  ConversationInfo,
  ListCoverage,
  ListedTool,
  Listener,
  PromptDetails,
  RawToolName,
  TranscriptCall,
} from './format.ts';
import { type Fingerprinter, isPlaceholder } from './ids.ts';
import { entering, noting, type Position, passing, sessionAt } from './position.ts';
import { type Prompt, promptAt, promptOf } from './prompt.ts';

const BATCH_BYTES = 4 << 20;
const BATCH_ITEMS = 2000;
// A result that comes later than this after its call is not looked for.
const PATIENCE_BYTES = 32 << 20;
const MAX_OPEN_CALLS = 5000;

/** Where a later reading can take over. */
export interface Mark {
  offset: number;
  position: Position;
}

export interface Sighting {
  /** The call's id if it has a random one, and otherwise its fingerprint. */
  id: string;
  time: number;
  call: TranscriptCall;
  position: Position;
  prompt?: Prompt;
  /** Just before the entry that holds the call. */
  mark: Mark;
}

interface Inventory {
  tools: ListedTool[];
  extent: ListCoverage;
  position: Position;
}

export interface Batch {
  calls: Sighting[];
  inventories: Inventory[];
}

export class Reading implements Listener {
  /** The entries that could not be read, and the number of the first. */
  readonly skipped = { lines: 0, first: 0 };
  private entries = 0;
  private position: Position;
  private mark: Mark;
  private next: number;
  private latestPrompt?: Prompt;
  private batchStart = 0;
  private readonly start: Position;
  private readonly batch = new Map<string, Sighting>();
  private inventories: Inventory[] = [];
  /** Inventories of a conversation that only its first call will give an id. */
  private early: Inventory[] = [];
  private readonly open = new Set<Sighting>();
  private readonly openById = new Map<string | undefined, Sighting[]>();

  constructor(
    private readonly transcript: Transcript,
    private readonly deliver: (batch: Batch) => void,
    private readonly fingerprint: Fingerprinter,
    from?: Mark,
  ) {
    const { format, file } = transcript;
    this.start = { setting: { client: format.client, ...format.readSurroundings?.(file) }, history: '' };
    this.mark = from ?? { offset: 0, position: this.start };
    this.position = this.mark.position;
    this.next = this.mark.offset;
    this.latestPrompt = promptAt(transcript, this.position.promptAt);
  }

  /** Reads to the end, and says where to go on when there is more. */
  read(onProgress: (offset: number) => void): Mark | undefined {
    let resume = this.mark;
    for (const entry of this.transcript.entries(this.next)) {
      this.mark = { offset: entry.at, position: this.position };
      this.take(entry);
      if (entry.next !== entry.at) resume = { offset: entry.next, position: this.position };
      if (
        entry.at - this.batchStart > BATCH_BYTES ||
        this.batch.size + this.inventories.length > BATCH_ITEMS
      ) {
        this.flush(false);
        onProgress(entry.at);
      }
    }
    this.flush(true);
    const { layout } = this.transcript;
    if (layout === 'database') return { offset: resume.offset, position: this.start };
    const [oldestOpen] = this.open;
    return layout === 'lines' && this.early.length === 0 ? (oldestOpen?.mark ?? resume) : undefined;
  }

  private take({ records }: TranscriptEntry): void {
    this.entries++;
    try {
      if (!records) this.skip();
      for (const record of records ?? []) {
        if (isDocument(record) && (record.messages || Array.isArray(record.input))) this.restart();
        this.transcript.format.read(record, this);
      }
    } catch (error) {
      if (error instanceof UserError) throw error;
      this.skip();
    }
  }

  private skip(): void {
    this.skipped.lines++;
    this.skipped.first ||= this.entries;
  }

  /** A logged request tells its conversation again from the start. */
  private restart(): void {
    this.position = { ...this.start, time: this.position.time };
    this.latestPrompt = undefined;
    this.early = [];
    this.open.clear();
    this.openById.clear();
  }

  get setting(): ConversationInfo {
    return this.position.setting;
  }

  enter(setting: ConversationInfo): void {
    this.position = entering(this.position, {
      ...setting,
      client: setting.client ?? this.start.setting.client,
    });
  }

  prompt(text: string, { raw = text, time }: PromptDetails = {}): void {
    if (raw.trim() !== '') this.note(raw);
    if (time) this.position = { ...this.position, time };
    if (text.trim() === '' || this.setting.subagent) return;
    this.latestPrompt = promptOf(text, this.mark.offset);
    this.position = { ...this.position, promptAt: this.latestPrompt.at };
  }

  note(text: string): void {
    if (text !== '') this.position = noting(this.position, text, this.fingerprint);
  }

  call(call: TranscriptCall): void {
    const begun = call.continues ? this.openById.get(call.id)?.[0] : undefined;
    const sighting = begun ?? this.sight(call);
    if (sighting.call !== call) {
      sighting.call.name = { ...sighting.call.name, ...call.name };
      if (call.ending) sighting.call.args = call.args ?? sighting.call.args;
    }
    if (call.ending) this.settle(sighting, call.ending);
    else if (!sighting.call.ending && !this.open.has(sighting)) this.await(sighting);
  }

  /** A call that was seen before, as in a replayed turn, keeps the time and the request that it had then. */
  private sight(call: TranscriptCall): Sighting {
    const position = passing(this.position, call, this.transcript.modified, this.fingerprint);
    const id = position.history;
    this.position = position;
    for (const inventory of this.early.splice(0)) this.inventories.push({ ...inventory, position });
    const prompt = position.promptAt ? this.latestPrompt : undefined;
    const sighting = this.batch.get(id) ?? {
      id,
      time: position.time,
      call,
      position,
      prompt,
      mark: this.mark,
    };
    this.batch.set(id, sighting);
    return sighting;
  }

  private await(sighting: Sighting): void {
    const { id } = sighting.call;
    // Calls that share a placeholder are answered in turn. A real id that comes again has been given up on.
    const [earlier] = this.openById.get(id) ?? [];
    if (earlier && id !== undefined && !isPlaceholder(id)) this.close(earlier);
    const sharing = this.openById.get(id) ?? [];
    sharing.push(sighting);
    this.openById.set(id, sharing);
    this.open.add(sighting);
  }

  private close(sighting: Sighting): void {
    if (!this.open.delete(sighting)) return;
    const sharing = this.openById.get(sighting.call.id) ?? [];
    sharing.splice(sharing.indexOf(sighting), 1);
    if (sharing.length === 0) this.openById.delete(sighting.call.id);
  }

  private settle(sighting: Sighting, ending: CallEnding): void {
    sighting.call.ending = ending;
    this.close(sighting);
    this.batch.set(sighting.id, sighting);
  }

  rename(id: string | undefined, name: RawToolName): void {
    const call = this.openById.get(id)?.[0]?.call;
    if (call) call.name = { ...call.name, ...name };
  }

  end(id: string | undefined, ending: () => CallEnding): void {
    const sighting = this.openById.get(id)?.[0];
    if (sighting) this.settle(sighting, ending());
  }

  toolList(tools: ListedTool[], extent: ListCoverage): void {
    const { position } = this;
    if (tools.length === 0 && extent !== 'all') return;
    if (sessionAt(position)) this.inventories.push({ tools, extent, position });
    else this.early = [...this.early.slice(-100), { tools, extent, position }];
  }

  private flush(all: boolean): void {
    const { offset } = this.mark;
    const calls = [...this.batch.values()];
    // A recent open call waits for the next batch, so that it is written once and with its result.
    const waiting = calls.findIndex((call) => this.open.has(call) && call.mark.offset >= this.batchStart);
    if (!all && waiting !== -1) calls.length = waiting;
    for (const { id } of calls) this.batch.delete(id);
    this.deliver({ calls, inventories: this.inventories.splice(0) });
    this.batchStart = offset;
    for (const call of this.open) {
      if (offset - call.mark.offset > PATIENCE_BYTES || this.open.size > MAX_OPEN_CALLS) this.close(call);
    }
  }
}
