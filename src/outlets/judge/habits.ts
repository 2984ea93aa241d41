// The digest of earlier conversations in a prompt: where folders, values and words have led before. The signs' habits
// leave out flagged calls and know only resources, so with those the model would only repeat the signs' opinion.
import { Cache } from '../../base/cache.ts';
import { distinct } from '../../base/collections.ts';
import { isObject, type Json } from '../../base/json.ts';
import { type CallRecord, isFailure } from '../../model/call.ts';
import { isIntact } from '../../model/privacy/mask.ts';
import { resourcesIn } from '../../model/resources.ts';

const MAX_VALUE_LENGTH = 80;
const MAX_VALUES_PER_CALL = 20;
const MAX_REQUEST_LENGTH = 600;
const MAX_LINES = { folder: 30, value: 40, word: 20 };
const TYPICAL_PER_KIND = 8;
/** The share of its uses that makes a trait typical of one server. */
const TYPICAL_SHARE = 0.85;

/** Finding what is typical takes a pass over a server's habits, so it is done again only once the history has grown this much. */
const REFRESH_GROWTH = 1.05;

type Kind = keyof typeof MAX_LINES;

/** Something about a call that may go with one server. */
interface Trait {
  kind: Kind;
  text: string;
  tool?: string;
}

type CallsByServer = Map<string, { calls: number; failed: number }>;
type TraitHistory = Trait & { tally: CallsByServer };

const keyOf = ({ kind, text, tool = '' }: Trait) => `${kind}\0${tool}\0${text.toLowerCase()}`;
const segmenter = new Intl.Segmenter(undefined, { granularity: 'word' });

function leavesOf(value: Json): Json[] {
  if (Array.isArray(value)) return value.flatMap(leavesOf);
  return isObject(value) ? Object.values(value).flatMap(leavesOf) : [value];
}

/** An address's domain, a ticket's project or a path's top folder, which a new value can share with old ones. */
const familyOf = (value: string) =>
  /(?<=@)[\w.-]+$|^[A-Z][A-Z\d]+-(?=\d+$)|^[\w.-]+\//.exec(value)?.[0] ?? [];

export function callTraits(record: CallRecord): Trait[] {
  const { project, tool_name, args_summary } = record;
  const names = leavesOf(args_summary)
    .map(String)
    .filter((value) => value.length > 2 && value.length <= MAX_VALUE_LENGTH && isIntact(value))
    .filter((value) => !/^(?:true|false|null)$|\s.*\s.*\s/.test(value));
  // Rivals may call one thing a repo and a project, so a resource's kind is left off.
  const resources = resourcesIn(record).map((resource) => resource.replace(/^\w+ /, ''));
  const all = [...resources, ...names.flatMap((name) => [name, familyOf(name)].flat())];
  const values = [...new Map(all.map((value) => [value.toLowerCase(), value])).values()];
  const folders: Trait[] = project
    ? [
        { kind: 'folder', text: project },
        { kind: 'folder', text: project, tool: tool_name },
      ]
    : [];
  return [
    ...folders,
    ...values.slice(0, MAX_VALUES_PER_CALL).map((text): Trait => ({ kind: 'value', text })),
  ];
}

export function requestTraits(request: string): Trait[] {
  const words = [...segmenter.segment(request.slice(0, MAX_REQUEST_LENGTH).toLowerCase())]
    .filter(({ segment, isWordLike }) => isWordLike && segment !== 'masked' && !/^[ -~]{1,2}$/.test(segment))
    .map(({ segment }) => segment.replace(/['’]s$/, ''));
  return distinct(words).map((text) => ({ kind: 'word', text }));
}

const callsOn = (tally: CallsByServer, servers: string[]) =>
  servers.reduce((sum, server) => sum + (tally.get(server)?.calls ?? 0), 0);

function count(tally: CallsByServer, server: string, record: CallRecord): void {
  const { calls = 0, failed = 0 } = tally.get(server) ?? {};
  tally.set(server, { calls: calls + 1, failed: failed + Number(isFailure(record.outcome)) });
}

function describeTally(tally: CallsByServer, servers: string[]) {
  const entries = [...tally].filter(([server]) => servers.includes(server));
  return Object.fromEntries(
    entries.map(([server, { calls, failed }]) => [server, failed ? `${calls} (${failed} failed)` : calls]),
  );
}

/** One person's contested calls so far. */
export class Habits {
  private readonly habits = new Map<string, TraitHistory>();
  /** For each server, the habits that have led to it more than once. Only those can be typical of it. */
  private readonly repeated = new Map<string, TraitHistory[]>();
  private readonly all: CallsByServer = new Map();
  private readonly typical = new Cache<object>();

  learn(server: string, record: CallRecord, traits: Trait[]): void {
    count(this.all, server, record);
    for (const trait of traits) {
      const habit = this.habits.get(keyOf(trait)) ?? { ...trait, tally: new Map() };
      this.habits.set(keyOf(trait), habit);
      count(habit.tally, server, record);
      if (habit.tool || callsOn(habit.tally, [server]) !== 2) continue;
      const repeated = this.repeated.get(server) ?? [];
      repeated.push(habit);
      this.repeated.set(server, repeated);
    }
  }

  /** How unlikely it is that so many uses went to this server by chance. Zero if they did not mostly go there. */
  private weigh({ tally }: TraitHistory, server: string, servers: string[]): number {
    const own = callsOn(tally, [server]);
    if (own === 0 || own < TYPICAL_SHARE * callsOn(tally, servers)) return 0;
    return own * Math.log((callsOn(this.all, servers) + 1) / callsOn(this.all, [server]));
  }

  /** What a server has been used for, as opposed to the others. */
  describeServer(server: string, servers: string[]): object {
    const generation = Math.floor(Math.log(callsOn(this.all, servers)) / Math.log(REFRESH_GROWTH));
    const key = [generation, server, ...servers].join('\0');
    return {
      earlier_calls: callsOn(this.all, [server]),
      ...this.typical.get(key, () => this.findTypical(server, servers)),
    };
  }

  private findTypical(server: string, servers: string[]) {
    const weighed = (this.repeated.get(server) ?? [])
      .filter((habit) => this.weigh(habit, server, servers) > 0)
      .sort((a, b) => callsOn(b.tally, [server]) - callsOn(a.tally, [server]));
    const typical = (kind: Kind) => {
      const texts = weighed.filter((habit) => habit.kind === kind).map(({ text }) => text);
      return texts.length > 0 ? texts.slice(0, TYPICAL_PER_KIND) : undefined;
    };
    return {
      typical_folders: typical('folder'),
      typical_values: typical('value'),
      typical_words: typical('word'),
    };
  }

  /** Where these traits have led before. A word is listed only if it favours a server, since most say nothing. */
  describe(traits: Trait[], servers: string[]): object[] {
    const known = distinct(traits.map(keyOf))
      .flatMap((key) => this.habits.get(key) ?? [])
      .filter(({ tally }) => callsOn(tally, servers) > 0);
    const ofKind = (kind: Kind) => known.filter((habit) => habit.kind === kind);
    const weight = (habit: TraitHistory) =>
      Math.max(...servers.map((server) => this.weigh(habit, server, servers)));
    const words = ofKind('word').filter((habit) => weight(habit) > 0);
    const listed = [
      ...ofKind('folder').slice(0, MAX_LINES.folder),
      ...ofKind('value').slice(0, MAX_LINES.value),
      ...words.sort((a, b) => weight(b) - weight(a)).slice(0, MAX_LINES.word),
    ];
    return listed.map(({ kind, text, tool, tally }) => ({
      [kind]: text,
      tool,
      went_to: describeTally(tally, servers),
    }));
  }
}
