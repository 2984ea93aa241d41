// Builds the prompts for the conversations that wait for a model's answers. Nothing is sent from here.
import { homedir } from 'node:os';
import { sep } from 'node:path';
import { Cache } from '../../base/cache.ts';
import { distinct } from '../../base/collections.ts';
import type { Progress } from '../../base/progress.ts';
import type { CallRecord } from '../../model/call.ts';
import type { Filters } from '../../model/filters.ts';
import type { UserRequest } from '../../model/judgement.ts';
import { scrubRecord } from '../../model/privacy/scrub.ts';
import {
  type CallWithRequest,
  namingTest,
  queryContestedCalls,
  queryConversationCalls,
  queryUnjudged,
  type UnjudgedConversation,
} from '../../reports/judge-material.ts';
import type { Index, Lookups, Stores } from '../../reports/lookups.ts';
import type { ServerSecrets } from '../../store/scrubbing.ts';
import { readServerNotes } from '../../store/server-notes.ts';
import { readArgsMode } from '../../store/settings.ts';
import { callTraits, Habits, requestTraits } from './habits.ts';
import { renderPrompt } from './prompt.ts';
import { readServerDescriptions } from './servers.ts';
import {
  type CallStep,
  describeStep,
  isAsked,
  isCall,
  requestIn,
  type Step,
  serversIn,
  splitTimeline,
  toTimeline,
} from './timeline.ts';

/** Habits are drawn from at most this many contested calls before a conversation. */
const HISTORY_CALLS = 5000;

/** One prompt, and the calls that it asks about. */
export interface Question {
  conversation: string;
  prompt: string;
  calls: CallStep[];
}

export interface JudgePlan {
  questions: Question[];
  conversations: number;
  /** The conversations that the limit leaves for a later run. */
  deferred: number;
}

export interface JudgeSources extends Pick<Lookups, 'readPrompt'> {
  stores: Stores;
  secrets: ServerSecrets;
  readRequests(call: CallRecord): UserRequest[];
}

/** The user's account name is in the path of their home, and the model has no use for it. */
const shortenHome = (path: string) =>
  `${path}${sep}`.startsWith(homedir() + sep) ? `~${path.slice(homedir().length)}` : path;

/** It is given the conversations oldest first, and learns the habits that each of them could know of. */
class QuestionWriter {
  private readonly habits = new Cache<Habits>();
  private readonly countedWords = new Cache<Set<string>>();
  private readonly requests = new Cache<Promise<string | undefined>>();
  private readonly argsModes = new Cache<ReturnType<typeof readArgsMode>>();
  private learnedUntil?: string;

  constructor(
    private readonly index: Index,
    private readonly sources: JudgeSources,
  ) {}

  async write(conversation: UnjudgedConversation): Promise<Question[]> {
    await this.learnUntil(conversation.started);
    const calls = queryConversationCalls(this.index, conversation).map((call) => ({
      ts: call.ts,
      record: this.mask(call),
      request: this.ownRequest(call),
      rivals: call.analysis.rivals,
      collides_with: call.analysis.collides_with,
      isAsked: conversation.unjudged.has(call.seq),
    }));
    const namesAServer = namingTest(serversIn(calls), readServerNotes(conversation.store));
    return splitTimeline(toTimeline(calls, this.sources.readRequests), namesAServer).map((steps) => ({
      conversation: conversation.id,
      prompt: this.render(conversation, steps),
      calls: steps.filter(isAsked),
    }));
  }

  /** A line may have been stored under older rules, so today's masking is applied before it leaves the machine. */
  private mask({ record, analysis: { store } }: CallWithRequest): CallRecord {
    const args = this.argsModes.get(store, () => readArgsMode(store));
    const secrets = this.sources.secrets.get(record.server_name) ?? [];
    const masked = scrubRecord(record, { hash: () => '', args, secrets });
    return { ...masked, project: masked.project && shortenHome(masked.project) };
  }

  /** A path in someone else's log says nothing about this machine's files. */
  private ownRequest = ({ request, analysis }: CallWithRequest) =>
    analysis.store === this.sources.stores.home && request?.prompt ? request : undefined;

  private habitsIn = (store: string) => this.habits.get(store, () => new Habits());

  private async learnUntil(until: string): Promise<void> {
    for (const call of queryContestedCalls(this.index, { since: this.learnedUntil, until }, HISTORY_CALLS)) {
      const { verdict, meant_server, evidence, store } = call.analysis;
      // A call that is known to be wrong teaches where it belonged. One that a model has flagged teaches nothing.
      const server = verdict === 'wrong' ? meant_server : call.record.server_name;
      if (!server || (verdict === 'suspect' && evidence[0]?.kind === 'judge')) continue;
      const masked = this.mask(call);
      const record: CallRecord = verdict === 'wrong' ? { ...masked, outcome: 'unknown' } : masked;
      const words = requestTraits(await this.readUncountedRequest(call, server));
      this.habitsIn(store).learn(server, record, [...callTraits(record), ...words]);
    }
    this.learnedUntil = until;
  }

  /** A request's words count once for a server, however many calls it led to. */
  private async readUncountedRequest(call: CallWithRequest, server: string): Promise<string> {
    const request = this.ownRequest(call);
    if (!request) return '';
    const key = `${request.prompt?.at} ${request.prompt?.file}`;
    const counted = this.countedWords.get(key, () => new Set());
    if (counted.has(server)) return '';
    counted.add(server);
    return (await this.requests.get(key, () => this.sources.readPrompt(request))) ?? '';
  }

  private render(conversation: UnjudgedConversation, steps: Step[]): string {
    const asked = steps.filter(isAsked);
    const servers = serversIn(asked);
    const habits = this.habitsIn(conversation.store);
    const traits = [
      ...asked.flatMap(({ record }) => callTraits(record)),
      ...steps.map(requestIn).flatMap(requestTraits),
    ];
    const folders = distinct(steps.filter(isCall).flatMap(({ record }) => record.project ?? []));
    return renderPrompt({
      servers: readServerDescriptions(this.index, conversation, asked).map((known) => ({
        ...known,
        ...habits.describeServer(known.server, servers),
      })),
      habits: habits.describe(traits, servers),
      conversation: [...folders.map((folder) => ({ folder })), ...steps.map(describeStep)],
    });
  }
}

/** With a `limit`, the newest conversations are chosen. The questions come newest first too. */
export async function planJudging(
  index: Index,
  { limit, ...filters }: Filters & { limit?: number },
  sources: JudgeSources,
  progress: Progress,
): Promise<JudgePlan> {
  const { chosen, total } = queryUnjudged(index, filters, limit);
  const writer = new QuestionWriter(index, sources);
  const questions: Question[][] = [];
  for (const conversation of chosen) {
    progress.update('Reading conversations', questions.length / chosen.length);
    questions.push(await writer.write(conversation));
  }
  return {
    questions: questions.reverse().flat(),
    conversations: chosen.length,
    deferred: total - chosen.length,
  };
}
