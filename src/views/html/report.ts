import { hash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { raw } from 'hono/html';
import { packageFile } from '../../base/package.ts';
import { plural } from '../../base/wording.ts';
import type { Filters } from '../../model/filters.ts';
import type { ContestedName, Overview } from '../../reports/overview/shape.ts';
import { periodInWords } from '../sentences.ts';
import { localTime } from '../units.ts';
import { html, htmlDocument } from './markup.ts';
import { overviewCards } from './overview.ts';

/** The dashboard's first page as one file. It has no script and no link, which mail filters distrust. */
export function toHtml(overview: Overview, contested: ContestedName[], filters: Filters): string {
  const styles = readFileSync(packageFile('dist/browser/dashboard.entry.css'), 'utf8');
  const policy = `default-src 'none'; style-src 'sha256-${hash('sha256', styles, 'base64')}'`;
  const title = `${plural(overview.calls, 'call')}, ${periodInWords(overview.period)}`;
  const narrowed = Object.entries(filters)
    .filter(([name]) => name !== 'since' && name !== 'until')
    .map(([name, value]) => `, ${name} ${value}`);
  return htmlDocument(
    title,
    html`<meta http-equiv="Content-Security-Policy" content="${policy}">
<style>${raw(styles)}</style>`,
    html`<header><b class="brand">mcp-attrib</b><h1>${title}${narrowed}</h1></header>
<main>
${overviewCards({ overview, contested, filters, anyCalls: Object.keys(filters).length > 0 }, () => undefined)}
<p class="footnote quiet">Written ${localTime(new Date().toISOString())}.</p>
</main>`,
  );
}
