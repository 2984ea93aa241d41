import { VERDICTS } from '../../model/verdict.ts';
import { type FilterChoices, SUBSETS } from '../../reports/call-list.ts';
import { type Address, FILTERS, type Key, NARROWINGS } from './address.ts';
import { html, link, oneLine, problem } from './markup.ts';
import { plainly } from './words.ts';

const PERIODS = ['today', '24h', '7d', '30d', '90d'];

const ANY: Partial<Record<Key, string>> = {
  since: 'All time',
  server: 'All servers',
  tool: 'All tools',
  client: 'All clients',
  project: 'All projects',
  verdict: 'Any verdict',
  only: 'All calls',
  order: 'Newest first',
};

function optionText(key: Key, value: string): string {
  if (key === 'since') return `Since ${value}`;
  if (key === 'order') return 'Oldest first';
  return key === 'verdict' || key === 'only' ? plainly(value) : value;
}

function menu(key: Key, values: readonly string[], chosen: string | null | undefined) {
  const options = [...new Set(chosen ? [...values, chosen] : values)].map(
    (value) =>
      html`<option value="${value}" ${value === chosen && 'selected'}>${optionText(key, value)}</option>`,
  );
  return html`<select id="filter-${key}" name="${key}" aria-label="${key}" class="${chosen && 'set'}"><option value="">${ANY[key]}</option>${options}</select>`;
}

/** `refusal` says why the filters in the address cannot be used. */
export function filterForm(known: FilterChoices, address: Address, refusal?: string) {
  const { query, path, token } = address;
  const isList = path === '/calls';
  const choices: Partial<Record<Key, readonly string[]>> = {
    ...known,
    ...(isList && { verdict: VERDICTS, only: SUBSETS, order: ['oldest'] }),
  };
  const menus = (Object.entries(choices) as [Key, string[]][]).map(([key, values]) =>
    menu(key, values, query[key]),
  );
  // A date field cannot show a time of day, so such an end is shown like the filters that have no field.
  const endsOnDate = /^(?:\d{4}-\d\d-\d\d)?$/.test(query.until ?? '');
  const hasField = (key: Key) =>
    key === 'q' || key === 'since' || (key === 'until' && endsOnDate) || key in choices;
  const set = [...FILTERS, ...(isList ? NARROWINGS : [])].filter((key) => query[key]);
  const chips = set
    .filter((key) => !hasField(key))
    .map(
      (key) => html`<input type="hidden" name="${key}" value="${query[key]}">
        <a class="button set" href="${address.with({ [key]: null })}" title="Drop this filter">${key}: ${oneLine(query[key] as string)} ×</a>`,
    );
  // Without autocomplete="off", Back would bring the menus back as they were last set, beside other figures.
  return html`<form id="filters" class="filters" action="${path}" role="search" autocomplete="off">
    ${isList && html`<input id="filter-q" type="search" name="q" value="${query.q}" aria-label="Search" placeholder="Search names, arguments and errors" maxlength="200">`}
    ${menu('since', PERIODS, query.since)}
    ${endsOnDate && html`<label class="quiet">until <input id="filter-until" type="date" name="until" value="${query.until}" class="${query.until && 'set'}"></label>`}
    ${menus}${chips}
    <input type="hidden" name="id" value="${path === '/servers' && query.id}">
    <input type="hidden" name="from" value="${query.from}">
    <input type="hidden" name="token" value="${token}">
    <button class="primary">Apply</button>
    ${set.length > 0 && link(address.bare(path), 'Clear', 'button')}
    ${problem(refusal)}
  </form>`;
}
