// The wrong-server rate in sentences, which every format of the report shares.
import { count, percent, plural } from '../base/wording.ts';
import type { GuardSummary } from '../reports/guard.ts';
import type { Findings, Rate } from '../reports/overview/shape.ts';
import { localTime } from './units.ts';

type RateFindings = Pick<Findings, 'wrong_server' | 'judge' | 'guard' | 'coverage' | 'stores'>;

const COULD_HAVE = 'could have gone to another server';

/** The figure is rough, so it has two digits. */
const roughPercent = (share: number) => percent(Number(share.toPrecision(2)));

function headline({ rate, calls, contested, collision_hits, wrong, suspect }: Rate): string {
  if (rate === null && collision_hits > 0)
    return `Up to ${roughPercent(contested / calls)} of calls may have gone to the wrong server (${count(contested)} of ${count(calls)}).`;
  if (rate === null)
    return `No call is known to have gone to the wrong server (${plural(calls, 'call')} seen).`;
  if (contested === 0) return `No call went to the wrong server (0 of ${count(calls)}).`;
  if (rate === 0) return `No call seems to have gone to the wrong server (0 of ${count(calls)}).`;
  const astray = Math.max(1, Math.round(rate * calls));
  const isEstimate = astray !== wrong + suspect && astray > wrong;
  const share = rate < 0.001 ? 'Under 0.1%' : `About ${roughPercent(astray / calls)}`;
  return `${share} of calls went to the wrong server (${isEstimate ? 'some ' : ''}${count(astray)} of ${count(calls)}: ${count(wrong)} proven${astray > wrong ? `, ${count(astray - wrong)} likely` : ''}).`;
}

function basis({ wrong_server, judge, coverage, stores = [] }: RateFindings): string {
  const { rate, contested, undecided, suspect, estimate } = wrong_server;
  const those = (checked = 0) =>
    `${checked < contested ? `${count(checked)} of ` : ''}the ${plural(contested, 'call')} that ${COULD_HAVE}`;
  if (contested === 0) {
    if (rate !== null) return 'No tool that was called was on offer from a second server.';
    const unknown = coverage.unknown_catalogs.length;
    const gap =
      unknown > 0 ? `the tools of ${plural(unknown, 'server')} are not all known` : 'some could not be seen';
    return `No second server was seen to offer a tool that was called, but ${gap}.`;
  }
  if (wrong_server.basis === 'review' && estimate) {
    const others = stores.filter(({ store, contested }) => contested && !estimate.stores.includes(store));
    const unreviewed = `, and on signs for ${plural(others.length, 'store')} that nobody reviewed`;
    const later = estimate.contested < contested ? ', and on signs for the calls made since' : '';
    return `That rests on a review of ${those(estimate.sample)}${others.length > 0 ? unreviewed : later}.`;
  }
  if (wrong_server.basis === 'judge') return `That rests on a model's reading of ${those(judge?.judged)}.`;
  if (undecided + suspect === 0) return `That rests on proof, rules or labels for ${those(contested)}.`;
  const proven = contested - undecided - suspect;
  const signs = proven > 0 ? `proof for ${plural(proven, 'call')} and otherwise on signs` : 'signs alone';
  return `That rests on ${signs}, such as a request that names another server. Signs miss many, and ${plural(contested, 'call')} ${COULD_HAVE}.`;
}

function guardInWords({
  writes_stopped,
  calls_stopped,
  questions,
  needless_questions,
}: GuardSummary): string {
  const others =
    calls_stopped > writes_stopped ? ` and ${plural(calls_stopped - writes_stopped, 'other call')}` : '';
  const needless = `asked ${plural(questions, 'question')} (${count(needless_questions)} needless)`;
  return `The guard stopped ${plural(writes_stopped, 'write')}${others}${questions > 0 ? `, and ${needless}` : ''}.`;
}

/** The one number and what it rests on, and then how the judge and the guard have done. */
export function rateInWords(findings: RateFindings): string[] {
  const { judge, guard } = findings;
  const agreement = judge?.compared
    ? [`The model agrees with your labels on ${count(judge.agreed)} of ${plural(judge.compared, 'call')}.`]
    : [];
  return [
    headline(findings.wrong_server),
    basis(findings),
    ...agreement,
    ...(guard ? [guardInWords(guard)] : []),
  ];
}

/** The verdicts behind the number, and how far off it could be. */
export function boundsInWords({ wrong_server }: Pick<Findings, 'wrong_server'>): string[] {
  const { calls, contested, wrong, suspect, right, undecided, likely_right, estimate } = wrong_server;
  if (contested === 0) return [];
  const favoured = likely_right > 0 ? ` (${count(likely_right)} of them likely right)` : '';
  const sentences = [
    `${plural(contested, 'call')} ${COULD_HAVE}: ${count(wrong)} proven wrong, ${count(suspect)} suspect, ${count(right)} proven right and ${count(undecided)} undecided${favoured}.`,
  ];
  if (undecided + suspect > 0)
    sentences.push(
      `By proof alone, between ${count(wrong)} and ${count(contested - right)} of all ${count(calls)} went wrong.`,
    );
  if (estimate && estimate.low < estimate.high) {
    const [low, high] = [estimate.low, estimate.high].map((share) =>
      count(Math.round(share * estimate.contested)),
    );
    sentences.push(
      `By the review of ${plural(estimate.sample, 'call')}, between ${low} and ${high} of the ${count(estimate.contested)} that it drew from went wrong (95% interval).`,
    );
  }
  return sentences;
}

/** Such as "11 of 50 calls (22%)". */
export function flaggedInWords({ calls, wrong, suspect }: Rate): string {
  const flagged = wrong + suspect;
  if (flagged === 0) return `none of ${plural(calls, 'call')}`;
  return `${count(flagged)} of ${plural(calls, 'call')} (${roughPercent(flagged / calls)})`;
}

/** Whether the prefixes worked. */
export function prefixingInWords({ wrong_server: { prefixing } }: Pick<Findings, 'wrong_server'>): string[] {
  if (!prefixing) return [];
  const { ts, before, after } = prefixing;
  if (after.calls === 0) return [`No call has been made since the prefixes of ${localTime(ts)}.`];
  const hits = `Calls to colliding names: ${count(before.collision_hits)}, then ${count(after.collision_hits)}.`;
  return [
    `Flagged before the prefixes of ${localTime(ts)}: ${flaggedInWords(before)}. After them: ${flaggedInWords(after)}.`,
    ...(before.collision_hits + after.collision_hits > 0 ? [hits] : []),
  ];
}
