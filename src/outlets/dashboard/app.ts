import { readFileSync } from 'node:fs';
import type { HttpBindings } from '@hono/node-server';
import { type Context, Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { errorMessage, UserError } from '../../base/errors.ts';
import { packageFile } from '../../base/package.ts';
import type { Filters } from '../../model/filters.ts';
import { queryCallPage, queryFilterChoices } from '../../reports/call-list.ts';
import { queryExplanation } from '../../reports/explain.ts';
import type { NewLabel } from '../../reports/labelling.ts';
import type { Index, IndexReader, Lookups, Stores } from '../../reports/lookups.ts';
import { queryCoverage } from '../../reports/overview/coverage.ts';
import { queryContestedNames, queryOverview } from '../../reports/overview/overview.ts';
import type { ContestedName, Overview } from '../../reports/overview/shape.ts';
import { queryStamp } from '../../reports/status.ts';
import { Address, type PagePath } from '../../views/html/address.ts';
import { callCards, callListCard } from '../../views/html/call.ts';
import { card, html, link } from '../../views/html/markup.ts';
import { noCallsCard, overviewCards } from '../../views/html/overview.ts';
import { filterForm, layout, type Page } from '../../views/html/page.ts';
import { periodInWords } from '../../views/report.ts';
import { guard } from './guard.ts';

const MAX_FORM_BYTES = 16 << 10;

const bundled = (extension: string) =>
  readFileSync(packageFile(`dist/browser/dashboard.entry.${extension}`), 'utf8');

/** What the dashboard gets from the command that starts it. */
interface DashboardSetup {
  stores: Stores;
  token: string;
  read: IndexReader;
  lookups: Lookups;
  saveLabel(label: NewLabel): Promise<void>;
  /** Reads the filters in a URL as the command line would. */
  parseFilters(given: Filters): Filters;
}

/** Keeps the latest overview until the stores change, since every drill-down ends by going back to it. */
function cachedOverview({ stores, lookups }: DashboardSetup) {
  let latest: { key: string; overview: Overview; contested: ContestedName[] } | undefined;
  return (index: Index, filters: Filters) => {
    const key = JSON.stringify([queryStamp(index), filters]);
    // Coverage also reads the clients' configs, of which the stamp knows nothing.
    if (latest?.key === key) latest.overview.coverage = queryCoverage(index, stores, filters, lookups);
    else {
      const overview = queryOverview(index, stores, filters, { withValues: true, lookups });
      latest = { key, overview, contested: queryContestedNames(index, filters) };
    }
    return latest;
  };
}

/** `opening` are the filters of the first page, which is worked out before this returns. */
export async function dashboardApp(setup: DashboardSetup, opening: Filters) {
  const { stores, token, read, lookups, saveLabel, parseFilters } = setup;
  const overviewFor = cachedOverview(setup);
  // A long first indexing shows its progress in the terminal, and not as a page that never loads.
  await read((index) => overviewFor(index, opening));

  const [script, styles] = [bundled('js'), bundled('css')];
  const addressOf = (c: Context) => new Address(token, c.req.path as PagePath, c.req.query());
  const page =
    (draw: (index: Index, address: Address, filters: Filters) => Page | Promise<Page>) =>
    async (c: Context) => {
      const address = addressOf(c);
      const filters = parseFilters(address.query as Filters);
      const drawn = await read(async (index) => ({
        ...(await draw(index, address, filters)),
        stamp: queryStamp(index),
      }));
      return c.html(layout(drawn, address));
    };

  const app = new Hono<{ Bindings: HttpBindings }>().use(guard(token));
  app.get('/page.js', (c) => c.body(script, 200, { 'Content-Type': 'text/javascript; charset=utf-8' }));
  app.get('/page.css', (c) => c.body(styles, 200, { 'Content-Type': 'text/css; charset=utf-8' }));
  app.get('/stamp', async (c) => c.text(await read(queryStamp)));

  app.get(
    '/',
    page((index, address, filters) => {
      const { overview, contested } = overviewFor(index, filters);
      const content = [
        overviewCards(overview, contested, filters, address.to),
        html`<p class="footnote quiet">Showing ${periodInWords(overview.period)} of ${stores.dirs.join(', ')}.</p>`,
      ];
      return { title: 'Overview', form: filterForm(queryFilterChoices(index), address), content };
    }),
  );

  app.get(
    '/calls',
    page((index, address, filters) => {
      const list = queryCallPage(index, address.query, filters);
      const content =
        list.calls.length > 0
          ? callListCard(list, address)
          : noCallsCard(Object.keys(address.query).length > 0);
      return { title: 'Calls', form: filterForm(queryFilterChoices(index), address), content };
    }),
  );

  app.get(
    '/call',
    page(async (index, address) => {
      const explanation = await queryExplanation(index, stores, address.query.id ?? '', lookups);
      return { title: explanation.call.tool_name, content: callCards(explanation, address) };
    }),
  );

  const tooBig = (c: Context) => c.text('A label takes at most 16 KiB.\n', 413);
  app.post('/label', bodyLimit({ maxSize: MAX_FORM_BYTES, onError: tooBig }), async (c) => {
    const address = addressOf(c);
    const form = new URLSearchParams(await c.req.text());
    const label = (['right', 'wrong', 'none'] as const).find((known) => known === form.get('label'));
    if (!label) throw new UserError('A label is right, wrong or none.');
    const given = { id: address.query.id ?? '', label, meant: form.get('meant')?.trim() || undefined };
    await saveLabel({ ...given, via: 'choice' });
    return c.redirect(address.bare('/call', address.query), 303);
  });

  app.onError((error, c) => {
    const address = addressOf(c);
    const content = card('empty', 'That did not work', [
      html`<p>${errorMessage(error)}</p>`,
      link(address.bare('/'), 'Start again', 'button'),
    ]);
    return c.html(layout({ title: 'Error', content }, address), error instanceof UserError ? 400 : 500);
  });
  return app;
}
