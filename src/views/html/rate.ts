import { eachDayOfInterval } from 'date-fns/eachDayOfInterval';
import { lightFormat } from 'date-fns/lightFormat';
import { parseISO } from 'date-fns/parseISO';
import { groupBy } from '../../base/collections.ts';
import { DAY_MS } from '../../base/times.ts';
import { count, listOf } from '../../base/wording.ts';
import type { Overview, Rate } from '../../reports/overview/shape.ts';
import type { Trend } from '../browser/chart.ts';
import { boundsInWords } from '../rate.ts';
import { localTime } from '../units.ts';
import type { LinkTo, Query } from './address.ts';
import { bar, type Content, card, figure, firstOf, folded, html, link, table } from './markup.ts';
import { JUDGED } from './routing.ts';

const DAY = 'yyyy-MM-dd';
const MAX_DAYS_PER_BAR = 4;

const FIGURES: [title: string, key: Exclude<keyof Rate, `rate${string}`>, query: Query][] = [
  ['Calls', 'calls', {}],
  ['To a colliding name', 'collision_hits', { only: 'collision hits' }],
  ['Could have gone elsewhere', 'contested', { only: 'contested' }],
  ['Wrong', 'wrong', { verdict: 'wrong' }],
  ['Suspect', 'suspect', { verdict: 'suspect' }],
  ['Undecided', 'undecided', { verdict: 'undecided' }],
  ['Right', 'right', { verdict: 'right' }],
];

/** The filter for one day's calls, cut to the period where that begins or ends within the day. */
function partOfDay(day: string, { since, until }: Overview['period']): Query {
  const within = (edge: string | null) => (edge && localTime(edge, DAY) === day ? edge : day);
  return { since: within(since), until: within(until) };
}

/** The days on which prefixes changed, with one mark a day however many servers did. */
function prefixMarks({ prefix_changes }: Overview) {
  const byDay = groupBy(prefix_changes, ({ ts }) => localTime(ts, DAY));
  return [...byDay].map(([day, changes]) => ({
    day,
    ts: changes[0].ts,
    text: changes.every(({ prefix }) => prefix === null) ? 'prefixes removed' : 'new prefixes',
    servers: [...new Set(changes.map(({ server_name }) => server_name))],
  }));
}

function toTrend(overview: Overview, to: LinkTo): Trend {
  const rates = new Map(overview.wrong_server.by_day.map((rate) => [rate.day, rate]));
  const marks = prefixMarks(overview);
  const known = [...new Set([...rates.keys(), ...marks.map(({ day }) => day)])].sort();
  const [start, end] = [parseISO(known[0] as string), parseISO(known.at(-1) as string)];
  // A quiet day keeps its place, unless most days are quiet and the bars would be too thin to see.
  const days =
    end.getTime() - start.getTime() < known.length * MAX_DAYS_PER_BAR * DAY_MS
      ? eachDayOfInterval({ start, end }).map((day) => lightFormat(day, DAY))
      : known;
  return {
    days: days.map((day) => ({
      day,
      calls: rates.get(day)?.calls ?? 0,
      href: to('/calls', partOfDay(day, overview.period)) as string,
    })),
    series: JUDGED.map((verdict) => ({ verdict, calls: days.map((day) => rates.get(day)?.[verdict] ?? 0) })),
    marks: marks.map(({ day, ts, text }) => ({
      at: days.indexOf(day) + Math.min(1, (Date.parse(ts) - parseISO(day).getTime()) / DAY_MS),
      text,
    })),
  };
}

function rateTable(title: string, rows: [label: Content, rate: Rate, period: Query][], to: LinkTo) {
  return table(
    [title, 'Verdicts', ...FIGURES.map(([title]) => title)],
    2,
    rows.map(([label, rate, period]) => [
      html`<span class="whole">${label}</span>`,
      bar(
        JUDGED.map((verdict) => [verdict, rate[verdict]]),
        rate.contested,
      ),
      ...FIGURES.map(([, key, query]) => figure(to('/calls', { ...period, ...query }), rate[key], key)),
    ]),
  );
}

export function rateCard(overview: Overview, to: LinkTo) {
  const { wrong_server: rate, period } = overview;
  const tiles = FIGURES.map(([title, key, query]) => {
    const content = html`<b>${count(rate[key])}</b>${title}`;
    return rate[key] > 0 ? link(to('/calls', query), content, key) : link(undefined, content, 'quiet');
  });
  const byDay = firstOf('days', rate.by_day.toReversed(), 31, (days) =>
    rateTable(
      'Day',
      days.map((day) => [day.day, day, partOfDay(day.day, period)]),
      to,
    ),
  );
  const marks = prefixMarks(overview).map(
    ({ ts, text, servers }) =>
      html`<p class="quiet">${localTime(ts)}: ${text} on ${listOf(servers, 12)}.</p>`,
  );
  const { prefixing } = rate;
  const around =
    prefixing &&
    rateTable(
      `Prefixes of ${localTime(prefixing.ts)}`,
      [
        ['before', prefixing.before, { until: prefixing.ts }],
        ['after', prefixing.after, { since: prefixing.ts }],
      ],
      to,
    );
  // The HTML report runs no script, so there the table's bars stand in for the chart.
  const chart =
    to('/calls') &&
    html`<div class="chart"><canvas role="img" aria-label="Each day's calls that could have gone to another server, by verdict. The table below has the figures." data-trend="${JSON.stringify(toTrend(overview, to))}"></canvas></div>`;
  if (rate.contested === 0) return undefined;
  return card('rate', 'The verdicts behind the number', [
    html`<p>${boundsInWords(overview).join(' ')}</p><div class="tiles">${tiles}</div>`,
    chart,
    around,
    chart ? folded('days', 'By day', [byDay, marks]) : [byDay, marks],
  ]);
}
