// The observations among which matching searches, arranged so that a long run of like calls takes linear time.
import { Cache } from '../../base/cache.ts';
import { groupBy } from '../../base/collections.ts';
import type { Observation, ObservationSource } from '../../model/observation.ts';

// This keeps a dense run of masked calls from taking quadratic time.
const MAX_MASKED_CANDIDATES = 200;

/** Observations of one source in a span of time. Both ends are inclusive. */
export interface Search {
  source: ObservationSource;
  since: number;
  until: number;
  newestFirst?: boolean;
  /** Only those of the call target with this number. */
  target?: number;
}

/** What matching needs to know beyond the observations' own fields. The index supplies it. */
export interface Surroundings {
  /** Whether the server that `addressed` names had a wrapper in the running client that `wire` came from. */
  ranInSameHost(addressed: Observation, wire: Observation): boolean;
  /** Whether the two summaries agree in every argument that both kept whole. */
  argumentsAgree(a: Observation, b: Observation): boolean;
}

/** Observations in order of time, for one source to match with. Those that it has taken are skipped from then on. */
class Queue {
  /** For an observation that is taken, a later place before which all are taken. */
  private readonly skips: number[] = [];

  /** `direction` is -1 if the observations are newest first. */
  constructor(
    private readonly observations: Observation[],
    private readonly taker: ObservationSource,
    private readonly direction: 1 | -1,
  ) {}

  *between({ since, until }: Search): Generator<Observation> {
    const start = this.firstAtOrAfter(this.direction === 1 ? since : until);
    for (let at = this.firstFree(start); ; at = this.firstFree(at + 1)) {
      const one = this.observations[at];
      if (!one || one.time < since || one.time > until) return;
      yield one;
    }
  }

  private firstAtOrAfter(time: number): number {
    let [low, high] = [0, this.observations.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (((this.observations[middle] as Observation).time - time) * this.direction < 0) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  private firstFree(start: number): number {
    const passed: number[] = [];
    let at = start;
    for (
      ;
      this.observations[at]?.ofSameCall.some(({ source }) => source === this.taker);
      at = this.skips[at] ?? at + 1
    )
      passed.push(at);
    for (const taken of passed) this.skips[taken] = at;
    return at;
  }
}

/** The ways to pick out candidates. Those with equal keys share a queue. */
const KEYS = {
  arguments: (one: Observation) => one.args_hash,
  masked: (one: Observation) => one.is_masked,
  any: () => true,
};

/** While a pool is in use, matches may be made but not undone. */
export class Pool {
  private readonly queues = new Cache<Map<unknown, Queue>>();
  private readonly byTarget: Map<number, Observation[]>;

  /** The observations of each source must be oldest first. */
  constructor(
    private readonly observations: Observation[],
    readonly surroundings: Surroundings,
  ) {
    this.byTarget = groupBy(observations, ({ target }) => target);
  }

  has(source: ObservationSource): boolean {
    return this.observations.some((one) => one.source === source);
  }

  /** One observation of each call target. */
  get targets(): Observation[] {
    return [...this.byTarget.values()].map(([first]) => first as Observation);
  }

  /** Those that have the arguments of `own`, and whose calls have no observation yet from its source. */
  *withSameArguments(own: Observation, search: Search): Generator<Observation> {
    yield* this.find(own, search, 'arguments', own.args_hash);
    // A hash is taken after masking, and two sources may have masked differently.
    let compared = 0;
    for (const other of this.find(own, search, own.is_masked ? 'any' : 'masked', true)) {
      if ((other.args_hash === null && !other.is_masked) || other.args_hash === own.args_hash) continue;
      if (++compared > MAX_MASKED_CANDIDATES) return;
      if (this.surroundings.argumentsAgree(own, other)) yield other;
    }
  }

  private find(own: Observation, search: Search, by: keyof typeof KEYS, key: unknown): Iterable<Observation> {
    const { source, target, newestFirst } = search;
    // Two observations with the same id have been matched already, so two ids mean two calls.
    const withoutId = own.client_call_id !== null;
    const queues = this.queues.get(
      `${own.source} ${source} ${by} ${withoutId} ${target} ${newestFirst}`,
      () => {
        const among = target === undefined ? this.observations : (this.byTarget.get(target) ?? []);
        const fitting = among.filter(
          (one) => one.source === source && !(withoutId && one.client_call_id !== null),
        );
        const groups = groupBy<Observation, unknown>(newestFirst ? fitting.reverse() : fitting, KEYS[by]);
        return new Map(
          [...groups].map(([key, group]) => [key, new Queue(group, own.source, newestFirst ? -1 : 1)]),
        );
      },
    );
    return queues.get(key)?.between(search) ?? [];
  }
}
