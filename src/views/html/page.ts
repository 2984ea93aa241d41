// What surrounds the content of every dashboard page.
import type { Address, PagePath } from './address.ts';
import { type Content, html, htmlDocument } from './markup.ts';

export interface Page {
  title: string;
  form?: Content;
  content: Content;
  /** Changes whenever the page's figures may have. A page without one is not kept up to date. */
  stamp?: string;
}

const TABS: [title: string, ...paths: [PagePath, ...PagePath[]]][] = [
  ['Overview', '/'],
  ['Servers', '/servers'],
  ['Conversations', '/conversations', '/conversation'],
  ['Calls', '/calls', '/call'],
];

export function layout({ title, form, content, stamp }: Page, address: Address): string {
  const tabs = TABS.map(
    ([text, ...paths]) =>
      html`<a href="${address.view(paths[0])}" aria-current="${paths.includes(address.path) ? 'page' : 'false'}">${text}</a>`,
  );
  return htmlDocument(
    title,
    html`<link rel="icon" href="data:,">
<link rel="stylesheet" href="${address.bare('/page.css')}">
<script defer src="${address.bare('/page.js')}"></script>`,
    html`<a class="skip button" href="#content">Skip to the content</a>
<header>
  <b class="brand">mcp-attrib</b>
  <nav aria-label="Views">${tabs}</nav>
  <span id="live" role="status" data-href="${address.to('/stamp')}"></span>
</header>
${form}
<main id="content" data-stamp="${stamp}">${content}</main>`,
  );
}
