// What surrounds the content of every dashboard page: its header and its filter form.
import { VERDICTS } from '../../model/verdict.ts';
import { type FilterChoices, SUBSETS } from '../../reports/call-list.ts';
import { type Address, FILTERS, type Key, NARROWINGS, type PagePath } from './address.ts';
import { type Content, html, htmlDocument, link } from './markup.ts';

export interface Page {
  title: string;
  /** Stays as it is while the content is refreshed, so that nothing being typed is lost. */
  form?: Content;
  content: Content;
  /** Changes whenever the stores do. */
  stamp?: string;
}

export function layout({ title, form, content, stamp }: Page, address: Address): string {
  const tab = (path: PagePath, text: string) =>
    html`<a href="${address.to(path)}" aria-current="${path === address.path ? 'page' : 'false'}">${text}</a>`;
  return htmlDocument(
    title,
    html`<link rel="icon" href="data:,">
<link rel="stylesheet" href="${address.bare('/page.css')}">
<script defer src="${address.bare('/page.js')}"></script>`,
    html`<a class="skip button" href="#content">Skip to the content</a>
<header>
  <b class="brand">mcp-attrib</b>
  <nav aria-label="Views">${tab('/', 'Overview')}${tab('/calls', 'Calls')}</nav>
  <span id="live" role="status" data-href="${address.bare('/stamp')}"></span>
</header>
${form}
<main id="content" data-stamp="${stamp}">${content}</main>`,
  );
}

const PERIODS = ['today', '24h', '7d', '30d', '90d'];

const ANY: Partial<Record<Key, string>> = {
  since: 'All time',
  server: 'All servers',
  tool: 'All tools',
  client: 'All clients',
  project: 'All projects',
  verdict: 'Any verdict',
  only: 'All calls',
};

export function filterForm(known: FilterChoices, address: Address) {
  const { query, path, token } = address;
  const isList = path === '/calls';
  const choices: Partial<Record<Key, readonly string[]>> = {
    since: PERIODS,
    ...known,
    ...(isList && { verdict: VERDICTS, only: SUBSETS }),
  };
  const selects = (Object.entries(choices) as [Key, string[]][]).map(([key, values]) => {
    const chosen = query[key];
    const options = [...new Set(chosen ? [...values, chosen] : values)].map(
      (value) =>
        html`<option value="${value}" ${value === chosen && 'selected'}>${key === 'since' && 'Since '}${value}</option>`,
    );
    return html`<select name="${key}" aria-label="${key}" class="${chosen && 'set'}"><option value="">${ANY[key]}</option>${options}</select>`;
  });

  const set = [...FILTERS, ...(isList ? NARROWINGS : [])].filter((key) => query[key]);
  const chips = set
    .filter((key) => key !== 'q' && !choices[key])
    .map(
      (key) => html`<input type="hidden" name="${key}" value="${query[key]}">
        <a class="button set" href="${address.with({ [key]: null })}" title="Drop this filter">${key}: ${query[key]} ×</a>`,
    );
  return html`<form class="filters" action="${path}" role="search">
    ${isList && html`<input type="search" name="q" value="${query.q}" aria-label="Search" placeholder="Search names, arguments and errors" maxlength="200">`}
    ${selects}${chips}
    <input type="hidden" name="token" value="${token}">
    <button class="primary">Apply</button>
    ${set.length > 0 && link(address.bare(path), 'Clear', 'button')}
  </form>`;
}
