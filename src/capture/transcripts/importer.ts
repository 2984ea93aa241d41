// Turns batches of sightings into lines of the store.
import { existsSync } from 'node:fs';
import { type CallRecord, isSuccess } from '../../model/call.ts';
import type { OfferFact } from '../../model/session.ts';
import { appendOnce } from '../../store/append.ts';
import { saveCatalog } from '../../store/catalogs.ts';
import { keyedHash } from '../../store/hash-key.ts';
import { readHorizon } from '../../store/horizon.ts';
import { dailyFile } from '../../store/paths.ts';
import { readArgsSetting } from '../../store/settings.ts';
import { Conversation, type Notes, type Offer } from './conversation.ts';
import type { Transcript } from './files/open.ts';
import type { ConversationInfo } from './format.ts';
import { Identities } from './identities.ts';
import { digest, type Fingerprinter, fingerprinter } from './ids.ts';
import { ImportLedger } from './ledger.ts';
import { serversNamedIn } from './mentions.ts';
import { type Position, randomIdOf, sessionAt } from './position.ts';
import type { Prompt } from './prompt.ts';
import { type Batch, type Mark, Reading, type Sighting } from './read-state.ts';
import { Setups } from './setup.ts';
import type { Source } from './sources.ts';
import type { ImportSummary } from './summary.ts';
import { toRecord } from './to-record.ts';

const HOSTED = 'hosted-api';

/** Ends the import, where a fault in a transcript ends only the reading of that file. */
export class StoreError extends Error {}

interface Cursor extends Mark {
  fingerprint: string;
}

/** The part of a batch that belongs to one conversation. */
type Group = Batch & { setting: ConversationInfo };

function bySession({ calls, inventories }: Batch): Map<string, Group> {
  const groups = new Map<string, Group>();
  const groupAt = (position: Position) => {
    const session = sessionAt(position) ?? '';
    const group = groups.get(session) ?? { calls: [], inventories: [], setting: position.setting };
    groups.set(session, group);
    return group;
  };
  for (const call of calls) groupAt(call.position).calls.push(call);
  for (const inventory of inventories) groupAt(inventory.position).inventories.push(inventory);
  return groups;
}

export class Importer {
  readonly ledger: ImportLedger;
  private readonly setups: Setups;
  private readonly horizon: string;
  private readonly identities: Identities;
  private readonly fingerprinter: Fingerprinter;
  private readonly wantsSummaries: boolean;

  constructor(
    private readonly store: string,
    private readonly summary: ImportSummary,
  ) {
    this.horizon = readHorizon(store);
    this.setups = new Setups(store);
    this.ledger = new ImportLedger(store, this.horizon);
    this.identities = new Identities(this.ledger);
    this.fingerprinter = fingerprinter(keyedHash(store));
    this.wantsSummaries = readArgsSetting(store) === 'summary';
  }

  /** `resume` reads only what is new since the last time. */
  read(transcript: Transcript, source: Source, resume: boolean, onProgress: (offset: number) => void): void {
    const { file } = transcript;
    const fingerprint = (offset: number) => this.fingerprinter(transcript.fingerprint(offset));
    const cursor = resume ? this.write(() => this.ledger.get<Cursor>('cursor', file)) : undefined;
    const from = cursor && cursor.fingerprint === fingerprint(cursor.offset) ? cursor : undefined;
    const deliver = (batch: Batch) =>
      this.write(() => {
        for (const [session, group] of bySession(batch))
          this.take(session, group, transcript, source, resume);
        this.ledger.append();
      });
    const reading = new Reading(transcript, deliver, this.fingerprinter, from);
    const mark = reading.read(onProgress);
    const next = mark && { ...mark, fingerprint: fingerprint(mark.offset) };
    this.write(() => this.ledger.set('cursor', file, next));
    this.summary.read(transcript, reading.skipped);
  }

  private write<T>(work: () => T): T {
    try {
      const result = work();
      this.ledger.commit('if due');
      return result;
    } catch (cause) {
      throw new StoreError('the store cannot be written', { cause });
    }
  }

  private take(
    derived: string,
    group: Group,
    transcript: Transcript,
    source: Source,
    unasked: boolean,
  ): void {
    const { calls, inventories } = group;
    const { format } = transcript;
    const { names } = this.setups.of(group.setting, source);
    const isServerCall = ({ call }: Sighting) => names.resolve(call.name) !== undefined;
    const { session, ids } = this.identities.recognise(calls, derived, transcript, isServerCall);
    const began = new Date(group.setting.began ?? calls[0]?.time ?? transcript.modified).toISOString();
    const notes = this.ledger.get<Notes>('conversation', session) ?? {
      began,
      seen: [],
      members: [],
      written: [],
    };
    if (format.copyOf && notes.formats?.includes(format.copyOf)) return;
    if (calls.length > 0) notes.formats = [...new Set([...(notes.formats ?? []), format.id])];

    const called = [...notes.seen, ...calls.map(({ call }) => call)].flatMap(({ name }) => name.server ?? []);
    const setting =
      format.id === 'plain' ? this.setups.withLikeliestClient(group.setting, called) : group.setting;
    const setup = this.setups.of(setting, source);
    const conversation = new Conversation(notes, setup, setting.client, (hash) => this.setups.toolsOf(hash));
    for (const { tools, extent } of inventories) conversation.list(tools, extent);
    for (const { call } of calls) conversation.meet(call.name);
    conversation.resolveNames();

    const records = this.recordsOf(calls, ids, session, conversation, transcript);
    const absent = conversation.absentServers();
    for (const [sighting, record] of records) {
      const { call, mark } = sighting;
      if (!randomIdOf(call)) {
        record.id = ids.get(sighting) ?? this.identities.newId(sighting);
        record.fingerprint = sighting.id;
      }
      if (call.ending?.noSuchTool && absent.has(record.server_name)) record.unknown_server = true;
      // A document is written anew as it grows, which moves its calls.
      const offset = transcript.layout === 'document' ? 0 : mark.offset;
      const added = this.ledger.add(record, { origin: transcript.file, offset, unasked });
      notes.hasCalls ||= added !== 'pruned';
      this.summary.count(format, record, added, call);
    }
    if (notes.hasCalls) this.writeOffers(session, setting, conversation);
    this.ledger.set('conversation', session, conversation.toNotes());
  }

  private recordsOf(
    calls: Sighting[],
    ids: Map<Sighting, string>,
    session: string,
    conversation: Conversation,
    { format, file }: Transcript,
  ) {
    const servers = conversation.serverNames();
    const pointers = new Map<Prompt | undefined, CallRecord['prompt']>();
    const records: [Sighting, CallRecord][] = [];
    for (const sighting of calls) {
      const { call, prompt, position } = sighting;
      const seen = conversation.meet(call.name);
      const { to } = seen;
      if (!to) {
        if (format.unmarked) this.summary.passOver(sighting);
        continue;
      }
      if (prompt && !pointers.has(prompt)) {
        pointers.set(prompt, { servers: serversNamedIn(prompt.text, servers), file, at: prompt.at });
      }
      const isBare = [to.tool, `${to.prefix}${to.tool}`].includes(call.name.exposed ?? '');
      const hosted = format.unmarked && !format.client && !isBare;
      const client = position.setting.client ?? (hosted ? HOSTED : undefined);
      const privacy = conversation.setup.privacyOf([to.server, ...(to.candidates ?? [])]);
      // A call that was stored without values gets none later, say after `uninstall`, unless the user asks.
      const keysOnly = !this.wantsSummaries && this.ledger.get('keys only', ids.get(sighting) ?? sighting.id);
      const record = toRecord(sighting, to, keysOnly ? { ...privacy, args: 'keys' } : privacy, {
        session,
        client,
        format: format.id,
        prompt: pointers.get(prompt),
      });
      conversation.notes.hosted ||= hosted;
      seen.offered ||= isSuccess(record.outcome);
      if (call.ending) seen[call.ending.noSuchTool ? 'refused' : 'addressed'] = true;
      records.push([sighting, record]);
    }
    return records;
  }

  private writeOffers(session: string, setting: ConversationInfo, conversation: Conversation): void {
    const { notes, setup } = conversation;
    const [, ts = ''] = [notes.began, this.horizon].sort();
    const file = dailyFile(this.store, 'sessions', ts);
    const written = new Map(existsSync(file) ? notes.written : []);
    const offers = new Map<string, Offer>();
    // An offer cannot be taken back, so a server that turns out to have another name is left with no tools.
    for (const server of written.keys()) offers.set(server, { server, tools: [], complete: false });
    for (const offer of conversation.offers()) offers.set(offer.server, offer);

    let lines = '';
    for (const { server, prefix, tools, catalog, complete } of offers.values()) {
      const catalog_hash = catalog ?? saveCatalog(this.store, tools, setup.privacyOf([server]).secrets);
      const client = setting.client ?? (notes.hosted ? HOSTED : undefined);
      const about = { session, server_name: server, client, prefix, catalog_hash, complete };
      const check = digest(ts, about);
      if (written.get(server) === check) continue;
      written.set(server, check);
      lines += `${JSON.stringify({ v: 1, ts, event: 'offer', ...about, project: setting.project } satisfies OfferFact)}\n`;
    }
    if (lines) appendOnce(file, lines);
    notes.written = [...written];
  }
}
