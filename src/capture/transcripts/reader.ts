// Reads one transcript. It listens to what the format finds in each record, pairs calls with their results, and
// hands them on in batches, so that memory does not grow with the file.
import { UserError } from '../../base/errors.ts';
import { isDocument, type TranscriptEntry } from './files/entries.ts';
import { holdsAny, type LineTest, type Transcript } from './files/open.ts';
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
import { findPrompt, leadUpTo, type Prompt, promptOf } from './prompt.ts';
import { afterCall, afterEntering, afterText, type ReadState, sessionOf } from './read-state.ts';

const BATCH_BYTES = 4 << 20;
const BATCH_ITEMS = 2000;
// A result that comes more bytes than this after its call is not looked for.
const MAX_RESULT_DISTANCE = 32 << 20;
const MAX_OPEN_CALLS = 5000;
const MAX_EARLY_LISTS = 100;

/** Where a later reading can take over. */
export interface ReadCheckpoint {
  offset: number;
  state: ReadState;
}

export interface FoundCall {
  /** The call's id if it has a random one, and otherwise its fingerprint. */
  id: string;
  time: number;
  call: TranscriptCall;
  state: ReadState;
  prompt?: Prompt;
  /** Just before the entry that holds the call. */
  checkpoint: ReadCheckpoint;
}

interface FoundToolList {
  tools: ListedTool[];
  coverage: ListCoverage;
  state: ReadState;
}

export interface Batch {
  calls: FoundCall[];
  toolLists: FoundToolList[];
}

export class TranscriptReader implements Listener {
  /** The entries that could not be read, and the number of the first. */
  readonly skipped = { lines: 0, first: 0 };
  private entries = 0;
  private state: ReadState;
  private checkpoint: ReadCheckpoint;
  private afterLastEntry: ReadCheckpoint;
  private latestPrompt?: Prompt;
  private batchStart = 0;
  private readonly start: ReadState;
  private readonly batch = new Map<string, FoundCall>();
  private toolLists: FoundToolList[] = [];
  /** The tool lists of a conversation without an id, which wait for its first call to give it one. */
  private earlyLists: FoundToolList[] = [];
  private readonly open = new Set<FoundCall>();
  private readonly openById = new Map<string | undefined, FoundCall[]>();

  constructor(
    private readonly transcript: Transcript,
    private readonly fingerprint: Fingerprinter,
    from?: ReadCheckpoint,
  ) {
    const { format, file } = transcript;
    this.start = { conversation: { client: format.client, ...format.readSurroundings?.(file) }, history: '' };
    this.checkpoint = from ?? { offset: 0, state: this.start };
    this.state = this.checkpoint.state;
    this.afterLastEntry = this.checkpoint;
    const prompt = findPrompt(transcript, this.state.promptAt);
    const leadUp = this.state.leadUpAt?.flatMap((at) => findPrompt(transcript, at) ?? []);
    this.latestPrompt = prompt && { ...prompt, leadUp };
  }

  /** How far the reading has come, in bytes. */
  get offset(): number {
    return this.checkpoint.offset;
  }

  *batches(): Generator<Batch> {
    for (const entry of this.transcript.entries(this.offset, this.lineTest())) {
      this.checkpoint = { offset: entry.at, state: this.state };
      this.readEntry(entry);
      if (entry.next !== entry.at) this.afterLastEntry = { offset: entry.next, state: this.state };
      if (entry.at - this.batchStart > BATCH_BYTES || this.batch.size + this.toolLists.length > BATCH_ITEMS) {
        yield this.takeBatch(false);
      }
    }
    yield this.takeBatch(true);
  }

  /** Where to go on once the transcript has grown. Undefined if it has to be read from its start. */
  resumeAt(): ReadCheckpoint | undefined {
    const { layout } = this.transcript;
    if (layout === 'database') return { offset: this.afterLastEntry.offset, state: this.start };
    if (layout !== 'lines' || this.earlyLists.length > 0) return undefined;
    const [oldestOpen] = this.open;
    return oldestOpen?.checkpoint ?? this.afterLastEntry;
  }

  /** While no call is open, the results of the client's own tools need not be read. */
  private lineTest(): LineTest | undefined {
    const { marks, resultMark } = this.transcript.format;
    if (!marks || !resultMark) return undefined;
    const [isMarked, isResult] = [holdsAny(marks), holdsAny([resultMark])];
    return (line) => this.open.size > 0 || !sessionOf(this.state) || !isResult(line) || isMarked(line);
  }

  private readEntry({ records }: TranscriptEntry): void {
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

  /** A logged API request repeats its whole conversation, so the reading starts over with each. */
  private restart(): void {
    this.state = { ...this.start, time: this.state.time };
    this.latestPrompt = undefined;
    this.earlyLists = [];
    this.open.clear();
    this.openById.clear();
  }

  get conversation(): ConversationInfo {
    return this.state.conversation;
  }

  enter(conversation: ConversationInfo): void {
    this.state = afterEntering(this.state, {
      ...conversation,
      client: conversation.client ?? this.start.conversation.client,
    });
  }

  prompt(text: string, { raw = text, time }: PromptDetails = {}): void {
    if (raw.trim() !== '') this.note(raw);
    if (time) this.state = { ...this.state, time };
    if (text.trim() === '' || this.conversation.subagent) return;
    const leadUp = leadUpTo(text, this.state.promptAt ? this.latestPrompt : undefined);
    this.latestPrompt = { ...promptOf(text, this.checkpoint.offset), leadUp };
    this.state = { ...this.state, promptAt: this.latestPrompt.at, leadUpAt: leadUp.map(({ at }) => at) };
  }

  note(text: string): void {
    if (text !== '') this.state = afterText(this.state, text, this.fingerprint);
  }

  call(call: TranscriptCall): void {
    const begun = call.continues ? this.openById.get(call.id)?.[0] : undefined;
    const found = begun ?? this.addCall(call);
    if (found.call !== call) {
      found.call.name = { ...found.call.name, ...call.name };
      if (call.ending) found.call.args = call.args ?? found.call.args;
    }
    if (call.ending) this.settle(found, call.ending);
    else if (!found.call.ending && !this.open.has(found)) this.markOpen(found);
  }

  /** A call that was seen before, as in a replayed turn, keeps the time and the request that it had then. */
  private addCall(call: TranscriptCall): FoundCall {
    const state = afterCall(this.state, call, this.transcript.modified, this.fingerprint);
    const id = state.history;
    this.state = state;
    for (const list of this.earlyLists.splice(0)) this.toolLists.push({ ...list, state });
    const prompt = state.promptAt ? this.latestPrompt : undefined;
    const found = this.batch.get(id) ?? {
      id,
      time: state.time,
      call,
      state,
      prompt,
      checkpoint: this.checkpoint,
    };
    this.batch.set(id, found);
    return found;
  }

  private markOpen(found: FoundCall): void {
    const { id } = found.call;
    // Calls that share a placeholder are answered in turn. A real id that comes again has been given up on.
    const [earlier] = this.openById.get(id) ?? [];
    if (earlier && id !== undefined && !isPlaceholder(id)) this.close(earlier);
    const sharing = this.openById.get(id) ?? [];
    sharing.push(found);
    this.openById.set(id, sharing);
    this.open.add(found);
  }

  private close(found: FoundCall): void {
    if (!this.open.delete(found)) return;
    const sharing = this.openById.get(found.call.id) ?? [];
    sharing.splice(sharing.indexOf(found), 1);
    if (sharing.length === 0) this.openById.delete(found.call.id);
  }

  private settle(found: FoundCall, ending: CallEnding): void {
    found.call.ending = ending;
    this.close(found);
    this.batch.set(found.id, found);
  }

  rename(id: string | undefined, name: RawToolName): void {
    const call = this.openById.get(id)?.[0]?.call;
    if (call) call.name = { ...call.name, ...name };
  }

  end(id: string | undefined, ending: () => CallEnding): void {
    const found = this.openById.get(id)?.[0];
    if (found) this.settle(found, ending());
  }

  toolList(tools: ListedTool[], coverage: ListCoverage): void {
    const { state } = this;
    if (tools.length === 0 && coverage !== 'all') return;
    if (sessionOf(state)) this.toolLists.push({ tools, coverage, state });
    else this.earlyLists = [...this.earlyLists.slice(-MAX_EARLY_LISTS), { tools, coverage, state }];
  }

  private takeBatch(isLast: boolean): Batch {
    const { offset } = this.checkpoint;
    const calls = [...this.batch.values()];
    // A recent open call waits for the next batch, so that it is written once and with its result.
    const waiting = calls.findIndex(
      (call) => this.open.has(call) && call.checkpoint.offset >= this.batchStart,
    );
    if (!isLast && waiting !== -1) calls.length = waiting;
    for (const { id } of calls) this.batch.delete(id);
    this.batchStart = offset;
    for (const call of this.open) {
      if (offset - call.checkpoint.offset > MAX_RESULT_DISTANCE || this.open.size > MAX_OPEN_CALLS)
        this.close(call);
    }
    return { calls, toolLists: this.toolLists.splice(0) };
  }
}
