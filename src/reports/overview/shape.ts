// The data of a report. `report --json` prints it as it is, and every other format is drawn from it.
import type { AnomalyKind } from '../../analysis/anomalies/index.ts';
import type { Estimate } from '../../analysis/statistics.ts';
import type { GuardSummary } from '../guard.ts';
import type { JudgeSummary } from '../judge-summary.ts';

export interface Usage {
  calls: number;
  errors: number;
  result_tokens: number;
}

export interface Latency {
  p50_ms: number | null;
  p95_ms: number | null;
  /** Some of the times are the client's own, which include any wait for the user's approval. */
  includes_waits: boolean;
}

export interface Tally {
  contested: number;
  wrong: number;
  suspect: number;
  right: number;
  undecided: number;
}

export interface Rate extends Tally {
  calls: number;
  collision_hits: number;
  /** The part of `undecided` that has evidence in its favour. */
  likely_right: number;
  /** The share of all calls that went astray, or null where nothing can be said. */
  rate: number | null;
  /** The bounds of the share of contested calls that went astray. */
  rate_low: number | null;
  rate_high: number | null;
}

export interface StoreTally extends Tally {
  store: string;
  calls: number;
  errors: number;
}

/** The share of wrong calls among the `contested` ones of the `stores` that were reviewed. */
export interface ReviewEstimate extends Estimate {
  contested: number;
  stores: string[];
}

export interface Pair {
  tool_name: string;
  server_name: string;
  meant_server: string | null;
  wrong: number;
  /** The wrong ones that were blocked or declined, and so never arrived. */
  stopped: number;
  suspect: number;
  is_write: boolean;
  call_id: string;
}

export interface CollisionHit {
  tool_name: string;
  hits: number;
  /** The hits that were blocked or declined. */
  stopped: number;
  /** A rival that never got a call has 0. */
  calls_by_server: Record<string, number>;
  /** The servers' latest sessions in the period have prefixes that tell them apart. */
  fixed: boolean;
  /** Nobody has confirmed that the client shows bare names, so it may tell the tools apart after all. */
  assumed: boolean;
  is_write: boolean;
  call_id: string;
}

export interface KnownCollision {
  tool_name: string;
  servers: string[];
  is_write: boolean;
  assumed: boolean;
}

export interface AnomalyGroup {
  kind: AnomalyKind;
  server_name: string;
  tool_name: string | null;
  count: number;
  /** The latest, newest first. */
  call_ids: string[];
  message: string;
  last_seen: string;
  /** Its calls are flagged as misrouted or have a worse anomaly, so it needs no attention of its own. */
  is_symptom: boolean;
  /** The user has dismissed the first of `call_ids`, which is its latest call. */
  dismissed: boolean;
}

export interface Coverage {
  unreadable_lines: number;
  /** Other people's stores whose `rules.json` cannot be read. It is absent if there is none. */
  stores_without_rules?: string[];
  /** Servers that a hook logs, and no wrapper. */
  hooked_servers: string[];
  /** Servers that neither logs. */
  unwrapped_servers: string[];
  /** Those of them that no config has, such as a plugin's or a connector, and which `install` cannot wrap. */
  unconfigured_servers: string[];
  /** The commands that would get some of them logged. */
  install_steps: { command: string; servers: string[] }[];
  /** Entries whose calls are logged under another entry's name, as happens when a wrapped entry is copied. */
  misnamed_servers: { server_name: string; logged_as: string }[];
  unknown_catalogs: string[];
  unresolved_servers: { server_name: string; candidates: string[]; calls: number }[];
  unattributable_calls: number;
  /** Servers whose client process could not be told, so that their rivals may be missed. */
  uncertain_hosts: string[];
  /** Clients whose naming is not known, and was taken to be flat. */
  assumed_flat: string[];
}

export interface AttentionItem {
  kind: 'misnamed' | 'wrong' | 'suspect' | 'unchecked_write' | 'collision' | 'known_collision' | AnomalyKind;
  message: string;
  server_name: string | null;
  tool_name: string | null;
  meant_server: string | null;
  call_id: string | null;
  /** Null for a fault of the setup, which holds until it is fixed. */
  last_seen: string | null;
  next_step: string;
}

/** A sentence that ends in a colon, and the command that it leads to. */
export interface Step {
  text: string;
  command: string;
}

export interface Figures extends Usage {
  /** The calls that are `wrong` or `suspect`. */
  flagged: number;
}

export interface Comparison {
  /** The earlier period. */
  period: { since: string; until: string };
  wrong_server: { before: Rate; after: Rate };
  servers: { server_name: string; change: 'new' | 'vanished' | null; before: Figures; after: Figures }[];
}

export interface Overview extends Findings {
  attention: AttentionItem[];
  next_steps: Step[];
  /** Only with `--compare`. */
  comparison?: Comparison;
}

export interface Findings {
  /** `since` and `until` are the filter's, or null. */
  period: { since: string | null; until: string | null; time_zone: string };
  calls: number;
  servers: ({ server_name: string; top_error: string | null } & Usage & Latency)[];
  tools: ({ server_name: string; tool_name: string } & Usage & Latency)[];
  days: ({ day: string } & Usage)[];
  /** Only when several stores are read. */
  stores?: StoreTally[];
  collision_hits: CollisionHit[];
  /** Collisions that have had no call yet. */
  known_collisions: KnownCollision[];
  wrong_server: Rate & {
    /** What most of `rate` rests on. */
    basis: 'signs' | 'judge' | 'review';
    estimate: ReviewEstimate | null;
    pairs: Pair[];
    by_day: ({ day: string } & Rate)[];
    /** Around the first prefix that was applied in the period. */
    prefixing: { ts: string; before: Rate; after: Rate } | null;
  };
  judge: JudgeSummary | null;
  guard: GuardSummary | null;
  prefix_changes: { ts: string; server_name: string; earlier_prefix: string | null; prefix: string | null }[];
  twin_writes: { server_name: string; twins: string[]; tool_name: string; writes: number; call_id: string }[];
  anomalies: AnomalyGroup[];
  unused: { servers: string[]; tools: { server_name: string; tool_name: string }[] };
  coverage: Coverage;
}

/** A row of queries/contested-names.sql. */
export interface ContestedName extends Omit<Tally, 'contested'> {
  tool_name: string;
  server_name: string;
  rivals: string;
}
