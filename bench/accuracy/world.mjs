// The simulated servers' answers. They follow from what a server holds, never from what was meant.
import { hash } from 'node:crypto';
import Ajv from 'ajv';

/** docs/accuracy.md gives the grounds for these. They were set before any verdict was looked at. */
export const ODDS = {
  itemIsMissing: 0.08,
  outage: 0.04,
  retryAfterOutage: 0.7,
  fallBackAfterOutage: 0.1,
  slipInArguments: 0.02,
  placeIsShared: 0.2,
  meantForSecond: 0.4,
  promptNamesMeant: 0.5,
  promptNamesOtherInPassing: 0.04,
  wrongPickWhenNamed: 0.1,
  wrongPickOtherwise: 0.3,
  keepsMeantSchema: 0.3,
  redoAfterNothing: 0.7,
  noticeWrongWrite: 0.3,
  fanOut: 0.05,
};

const OUTAGES = [
  'Request timed out',
  'API rate limit exceeded',
  '503 Service Unavailable',
  'Internal error',
  'fetch failed',
  'Something went wrong. Please try again.',
];

export class Dice {
  thrown = 0;

  constructor(seed) {
    this.seed = seed;
  }

  /** The same for the same `key`, and fresh without one. */
  share(key = ++this.thrown) {
    return Number.parseInt(hash('sha256', `${this.seed} ${key}`).slice(0, 8), 16) / 2 ** 32;
  }

  chance(odds, key) {
    return this.share(key) < odds;
  }

  pick(items) {
    return items[Math.floor(this.share() * items.length)];
  }

  /** A whole number below `limit`, of which low ones come up most, as a few files get most of the reads. */
  favourite(limit) {
    return Math.floor(this.share() ** 2 * limit);
  }
}

const ajv = new Ajv({ strict: false, validateSchema: false, addUsedSchema: false, logger: false });

/** How server 0 or 1 answers. `fruitless` is a failure or an empty result. */
export function answer({ domain, servers, dice }, at, job, tool, args) {
  const listed = servers[at].tools.find(({ name }) => name === tool);
  if (!listed) return { text: `Unknown tool: ${tool}`, isError: true, fruitless: true };
  if (!ajv.validate(listed.inputSchema, args))
    return { text: `Invalid arguments: ${ajv.errorsText()}`, isError: true, fruitless: true };
  if (dice.chance(ODDS.outage)) return { text: dice.pick(OUTAGES), isError: true, outage: true };

  const { place, item, kind, n } = job;
  const done = { text: kind.writes ? `Done: ${n}` : `What ${place} holds under ${item}` };
  if (kind.anywhere) return done;
  if (![...domain.places[at], ...domain.shared].includes(place)) return domain.noPlace(job) ?? done;
  const isMissing =
    !kind.writes && !kind.wholePlace && dice.chance(ODDS.itemIsMissing, `${at} ${place} ${item}`);
  return isMissing ? (kind.noItem ?? domain.noItem)(job) : done;
}
