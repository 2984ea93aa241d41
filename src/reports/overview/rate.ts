import { count, percent, plural } from '../../base/wording.ts';
import type { Overview, Rate } from './shape.ts';

const SUMMED = ['calls', 'collision_hits', 'contested', 'wrong', 'suspect', 'right', 'undecided'] as const;

export function sumRates(parts: Rate[]): Rate {
  const sums = SUMMED.map((key) => [key, parts.reduce((sum, part) => sum + part[key], 0)]);
  const total = Object.fromEntries(sums) as Record<(typeof SUMMED)[number], number>;
  const share = (calls: number) => (total.contested > 0 ? calls / total.contested : null);
  return { ...total, rate_low: share(total.wrong), rate_high: share(total.contested - total.right) };
}

function headline({ contested, wrong, suspect, right, undecided }: Rate): string {
  const of = plural(contested, 'contested call');
  // Calls that could not be judged are not right, so none proven wrong is not 0%.
  const proven =
    wrong > 0 || right === contested
      ? `${count(wrong)} of ${of} went to the wrong server (${percent(wrong / contested)})`
      : `Of ${of}, none is proven wrong`;
  const suspected =
    suspect > 0 && `${count(suspect)}${wrong > 0 ? ' more' : ''} ${suspect === 1 ? 'is' : 'are'} suspect`;
  const open = undecided > 0 && `${count(undecided)} cannot be told: run \`mcp-attrib review\``;
  return `${[proven, suspected, open].filter(Boolean).join('; ')}.`;
}

/** The wrong-server rate in words, a sentence or two an item. */
export function rateInWords({
  wrong_server: rate,
  coverage,
}: Pick<Overview, 'wrong_server' | 'coverage'>): string[] {
  const { calls, contested, wrong, estimate } = rate;
  if (contested === 0) {
    const blind =
      coverage.unknown_catalogs.length + coverage.unwrapped_servers.length + coverage.uncertain_hosts.length >
      0;
    return [
      blind
        ? "No call is known to have had a rival, but not every server's tools are known: see Coverage."
        : 'No call had a rival.',
    ];
  }
  const wrongShare = wrong > 0 ? `, and wrong ones at least ${percent(wrong / calls)}` : '';
  const sentences = [
    headline(rate),
    `Contested calls are ${percent(contested / calls)} of all ${count(calls)}${wrongShare}.`,
  ];
  if (estimate) {
    const { rate: point, low, high, sample } = estimate;
    const reviewed = plural(sample, 'reviewed call');
    sentences.push(
      point > 0
        ? `From ${reviewed}, about ${percent(point)} of contested calls are wrong (95% interval ${percent(low)} to ${percent(high)}).`
        : `From ${reviewed}, with none wrong, at most ${percent(high)} of contested calls are wrong (95% interval).`,
    );
  }
  return sentences;
}
