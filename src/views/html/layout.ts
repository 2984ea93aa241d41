import type { Address, PagePath } from './address.ts';
import { type Content, html, htmlDocument } from './markup.ts';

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
