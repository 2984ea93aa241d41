// Stores the calls of a transcript. Each batch that the reader gives goes through four steps: find the ids that
// its calls already have, resolve their servers, write the calls, and write what the conversation was offered.
import { existsSync } from 'node:fs';
import { Cache } from '../../base/cache.ts';
import { groupBy } from '../../base/collections.ts';
import { stringifyExact } from '../../base/exact-json.ts';
import { type CallRecord, isSuccess } from '../../model/call.ts';
import type { Tool } from '../../model/catalog.ts';
import type { ImportSummary } from '../../model/import-summary.ts';
import type { ServerNotes } from '../../model/server-notes.ts';
import type { OfferFact } from '../../model/session.ts';
import { appendOnce } from '../../store/append.ts';
import { saveCatalog } from '../../store/catalogs.ts';
import { keyedHash } from '../../store/hash-key.ts';
import { dailyFile } from '../../store/paths.ts';
import { tryReadServerNotes } from '../../store/server-notes.ts';
import { readArgsSetting } from '../../store/settings.ts';
import { ConversationServers, type Offer, type SavedConversation } from './conversation.ts';
import type { Transcript } from './files/open.ts';
import type { ConversationInfo } from './format.ts';
import { digest, type Fingerprinter, fingerprinter, randomIdOf } from './ids.ts';
import { CallIds } from './ledger/call-ids.ts';
import type { ImportLedger } from './ledger/ledger.ts';
import { type Prompt, toPointer } from './prompt.ts';
import { sessionOf } from './read-state.ts';
import { type Batch, type FoundCall, type ReadCheckpoint, TranscriptReader } from './reader.ts';
import { Setups } from './setup.ts';
import type { Source } from './sources.ts';
import { countCall, countFile, countUnmarkedTool } from './summary.ts';
import { toCallRecord } from './to-record.ts';

/** The client of API messages whose calls name their servers, as those of a provider's MCP connector do. */
const HOSTED = 'hosted-api';

/** Ends the whole import, where any other error ends only the reading of one file. */
export class StoreError extends Error {}

export interface ImportJob {
  transcript: Transcript;
  source: Source;
  /** The file is read to pick up what is new in it, and not because the user imported it. */
  isRefresh: boolean;
}

/** Where the last import of a file stopped. The fingerprint tells whether the file is still the same up to there. */
interface TranscriptCursor extends ReadCheckpoint {
  fingerprint: string;
}

/** The part of a batch that belongs to one conversation. */
interface ConversationBatch extends Batch {
  session: string;
  conversation: ConversationInfo;
}

function byConversation({ calls, toolLists }: Batch): ConversationBatch[] {
  const groups = groupBy([...calls, ...toolLists], ({ state }) => sessionOf(state) ?? '');
  return [...groups].map(([session, items]) => ({
    session,
    conversation: items[0].state.conversation,
    calls: items.filter((item) => 'call' in item),
    toolLists: items.filter((item) => 'tools' in item),
  }));
}

export class Importer {
  private readonly setups: Setups;
  private readonly callIds: CallIds;
  private readonly fingerprint: Fingerprinter;
  private readonly wantsSummaries: boolean;
  private readonly notes: ServerNotes;
  private readonly catalogs = new Cache<string>(200);

  constructor(
    private readonly store: string,
    private readonly ledger: ImportLedger,
    private readonly summary: ImportSummary,
  ) {
    this.setups = new Setups(store);
    this.callIds = new CallIds(ledger);
    this.fingerprint = fingerprinter(keyedHash(store));
    this.wantsSummaries = readArgsSetting(store) === 'summary';
    this.notes = tryReadServerNotes(store);
  }

  import(job: ImportJob, onProgress: (offset: number) => void): void {
    const { transcript, isRefresh } = job;
    const { ledger } = this;
    const fingerprintUpTo = ({ offset }: ReadCheckpoint) => this.fingerprint(transcript.fingerprint(offset));
    const cursor = isRefresh
      ? this.inStore(() => ledger.get<TranscriptCursor>('cursor', transcript.file))
      : undefined;
    const from = cursor && cursor.fingerprint === fingerprintUpTo(cursor) ? cursor : undefined;

    const isWanted = ({ session }: ConversationBatch) => job.source.conversations?.includes(session) ?? true;
    const reader = new TranscriptReader(transcript, this.fingerprint, from);
    for (const batch of reader.batches()) {
      this.inStore(() => {
        for (const part of byConversation(batch)) if (isWanted(part)) this.storeBatch(part, job);
        ledger.flush();
      });
      onProgress(reader.offset);
    }

    const end = reader.resumeAt();
    const next = end && { ...end, fingerprint: fingerprintUpTo(end) };
    this.inStore(() => ledger.set('cursor', transcript.file, next));
    countFile(this.summary, transcript, reader.skipped);
  }

  private inStore<T>(work: () => T): T {
    try {
      const result = work();
      this.ledger.commitIfDue();
      return result;
    } catch (cause) {
      throw new StoreError('the store cannot be written', { cause });
    }
  }

  private storeBatch(batch: ConversationBatch, job: ImportJob): void {
    const { calls, toolLists } = batch;
    const { transcript, source } = job;
    const { format } = transcript;
    const { names } = this.setups.of(batch.conversation, source);
    const isMcpCall = ({ call }: FoundCall) => names.resolve(call.name) !== undefined;
    const { session, ids } = this.callIds.findStored(calls, batch.session, transcript, isMcpCall);

    const began = new Date(batch.conversation.began ?? calls[0]?.time ?? transcript.modified).toISOString();
    const saved = this.ledger.get<SavedConversation>('conversation', session) ?? {
      began,
      seen: [],
      members: [],
      written: [],
    };
    if (format.copyOf && saved.formats?.includes(format.copyOf)) return;
    if (calls.length > 0) saved.formats = [...new Set([...(saved.formats ?? []), format.id])];

    const called = [...saved.seen, ...calls.map(({ call }) => call)].flatMap(({ name }) => name.server ?? []);
    const conversation = format.anyClient
      ? this.setups.withLikeliestClient(batch.conversation, called)
      : batch.conversation;
    const setup = this.setups.of(conversation, source);
    const servers = new ConversationServers(saved, setup, conversation.client, (hash) =>
      this.setups.toolsOf(hash),
    );
    for (const { tools, coverage } of toolLists) servers.addToolList(tools, coverage);
    for (const { call } of calls) servers.see(call.name);
    servers.resolveNames();

    const records = this.toRecords(calls, ids, session, servers, transcript);
    this.writeCalls(records, ids, servers, job);
    // A server that no conversation ever calls is known only from such lists, and is worth naming as unused.
    const listsTools = toolLists.length > 0 && saved.began >= this.ledger.horizon;
    if (saved.hasCalls || listsTools) this.writeOffers(session, conversation, servers);
    this.ledger.set('conversation', session, servers.toSaved());
  }

  /** The records of the calls that went to an MCP server. `servers` learns how each of them ended. */
  private toRecords(
    calls: FoundCall[],
    ids: Map<FoundCall, string>,
    session: string,
    servers: ConversationServers,
    { format, file }: Transcript,
  ): Map<FoundCall, CallRecord> {
    const serverNames = servers.serverNames();
    const pointers = new Map<Prompt | undefined, CallRecord['prompt']>();
    const records = new Map<FoundCall, CallRecord>();
    for (const found of calls) {
      const { call, prompt, state } = found;
      const seen = servers.see(call.name);
      const { to } = seen;
      if (!to) {
        if (format.unmarked) countUnmarkedTool(this.summary, call.name.exposed);
        continue;
      }
      if (prompt && !pointers.has(prompt)) {
        pointers.set(prompt, toPointer(prompt, file, serverNames, this.notes));
      }
      const isBare = [to.tool, `${to.prefix}${to.tool}`].includes(call.name.exposed ?? '');
      const hosted = format.unmarked && !format.client && !isBare;
      const privacy = servers.setup.privacyOf([to.server, ...(to.candidates ?? [])]);
      // A call that was stored without values gets none later, say after `uninstall`, unless the user asks.
      const keysOnly = !this.wantsSummaries && this.ledger.get('keys only', ids.get(found) ?? found.id);
      const record = toCallRecord(found, to, keysOnly ? { ...privacy, args: 'keys' } : privacy, {
        session,
        client: state.conversation.client ?? (hosted ? HOSTED : undefined),
        format: format.id,
        prompt: pointers.get(prompt),
      });
      servers.saved.hosted ||= hosted;
      seen.offered ||= isSuccess(record.outcome);
      if (call.ending) seen[call.ending.noSuchTool ? 'refused' : 'addressed'] = true;
      records.set(found, record);
    }
    return records;
  }

  private writeCalls(
    records: Map<FoundCall, CallRecord>,
    ids: Map<FoundCall, string>,
    servers: ConversationServers,
    { transcript, isRefresh }: ImportJob,
  ): void {
    const absent = servers.absentServers();
    for (const [found, record] of records) {
      const { call, checkpoint } = found;
      if (!randomIdOf(call)) {
        record.id = ids.get(found) ?? this.callIds.newId(found);
        record.fingerprint = found.id;
      }
      if (call.ending?.noSuchTool && absent.has(record.server_name)) record.unknown_server = true;
      // A document is written anew as it grows, which moves its calls.
      const offset = transcript.layout === 'document' ? 0 : checkpoint.offset;
      const added = this.ledger.add(record, { origin: transcript.file, offset }, isRefresh);
      servers.saved.hasCalls ||= added !== 'pruned';
      countCall(this.summary, transcript.format, call, record, added);
    }
  }

  /** Most conversations list the same tools, so each list is masked and stored once. */
  private saveCatalog(tools: Tool[], secrets: readonly string[]): string {
    return this.catalogs.get(stringifyExact([tools, secrets]), () => saveCatalog(this.store, tools, secrets));
  }

  /** Appends an `offer` line for each server whose tools differ from those last written for this conversation. */
  private writeOffers(session: string, conversation: ConversationInfo, servers: ConversationServers): void {
    const { saved, setup } = servers;
    const [, ts = ''] = [saved.began, this.ledger.horizon].sort();
    const file = dailyFile(this.store, 'sessions', ts);
    const written = new Map(existsSync(file) ? saved.written : []);
    const offers = new Map<string, Offer>();
    // An offer cannot be taken back, so a server that turns out to have another name is left with no tools.
    for (const server of written.keys()) offers.set(server, { server, tools: [], complete: false });
    for (const offer of servers.offers()) offers.set(offer.server, offer);

    const client = conversation.client ?? (saved.hosted ? HOSTED : undefined);
    let lines = '';
    for (const { server, prefix, tools, catalog, complete } of offers.values()) {
      const catalog_hash = catalog ?? this.saveCatalog(tools, setup.privacyOf([server]).secrets);
      const fields = { session, server_name: server, client, prefix, catalog_hash, complete };
      const check = digest(ts, fields);
      if (written.get(server) === check) continue;
      written.set(server, check);
      const fact: OfferFact = { v: 1, ts, event: 'offer', ...fields, project: conversation.project };
      lines += `${JSON.stringify(fact)}\n`;
    }
    if (lines) appendOnce(file, lines);
    saved.written = [...written];
  }
}
