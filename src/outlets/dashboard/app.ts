import { readFileSync } from 'node:fs';
import type { HttpBindings } from '@hono/node-server';
import { type Context, Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { errorMessage, UserError } from '../../base/errors.ts';
import { packageFile } from '../../base/package.ts';
import type { Index } from '../../index/connection.ts';
import { readIndex } from '../../index/read.ts';
import type { Stores } from '../../index/stores.ts';
import type { Filters } from '../../model/filters.ts';
import { queryExplanation } from '../../reports/explain.ts';
import { labelCall } from '../../reports/labelling.ts';
import { Address, type PagePath } from '../../views/html/address.ts';
import { callCards } from '../../views/html/call.ts';
import { callListCard } from '../../views/html/call-list.ts';
import { filterForm } from '../../views/html/filter-form.ts';
import { layout, type Page } from '../../views/html/layout.ts';
import { listingOf } from '../../views/html/listing.ts';
import { card, html, link } from '../../views/html/markup.ts';
import { noCallsCard, overviewCards } from '../../views/html/overview.ts';
import { periodInWords } from '../../views/report.ts';
import { figuresReader, stampOf } from './figures.ts';
import { guard } from './guard.ts';

const MAX_FORM_BYTES = 16 << 10;

const bundled = (extension: string) =>
  readFileSync(packageFile(`dist/browser/dashboard.entry.${extension}`), 'utf8');

/** `filtersOf` reads filters as the command line does, and `opening` are those of the first view. */
export async function dashboardApp(
  stores: Stores,
  token: string,
  filtersOf: (given: Filters) => Filters,
  opening: Filters,
) {
  // A long first indexing shows its progress in the terminal, and not as a page that never loads.
  const figuresOf = figuresReader(stores);
  await readIndex(stores, (index) => figuresOf(index, opening), opening);

  const [script, styles] = [bundled('js'), bundled('css')];
  const addressOf = (c: Context) => new Address(token, c.req.path as PagePath, c.req.query());
  const page =
    (draw: (index: Index, address: Address, filters: Filters) => Page | Promise<Page>) =>
    async (c: Context) => {
      const address = addressOf(c);
      const filters = filtersOf(address.query as Filters);
      const read = async (index: Index) => ({
        ...(await draw(index, address, filters)),
        stamp: stampOf(index),
      });
      return c.html(
        layout(await readIndex(stores, read, address.path === '/' ? filters : undefined), address),
      );
    };

  const app = new Hono<{ Bindings: HttpBindings }>().use(guard(token));
  app.get('/page.js', (c) => c.body(script, 200, { 'Content-Type': 'text/javascript; charset=utf-8' }));
  app.get('/page.css', (c) => c.body(styles, 200, { 'Content-Type': 'text/css; charset=utf-8' }));
  app.get('/stamp', async (c) => c.text(await readIndex(stores, stampOf)));

  app.get(
    '/',
    page((index, address, filters) => {
      const { overview, contested } = figuresOf(index, filters);
      const content = [
        overviewCards(overview, contested, filters, address.to),
        html`<p class="footnote quiet">Showing ${periodInWords(overview.period)} of ${stores.dirs.join(', ')}.</p>`,
      ];
      return { title: 'Overview', form: filterForm(index, address), content };
    }),
  );

  app.get(
    '/calls',
    page((index, address, filters) => {
      const listing = listingOf(index, address.query, filters);
      const content =
        listing.calls.length > 0
          ? callListCard(listing, address)
          : noCallsCard(Object.keys(address.query).length > 0);
      return { title: 'Calls', form: filterForm(index, address), content };
    }),
  );

  app.get(
    '/call',
    page(async (index, address) => {
      const story = await queryExplanation(index, stores, address.query.id ?? '');
      return { title: story.call.tool_name, content: callCards(story, address) };
    }),
  );

  const tooBig = (c: Context) => c.text('A label takes at most 16 KiB.\n', 413);
  app.post('/label', bodyLimit({ maxSize: MAX_FORM_BYTES, onError: tooBig }), async (c) => {
    const address = addressOf(c);
    const form = new URLSearchParams(await c.req.text());
    const label = (['right', 'wrong', 'none'] as const).find((known) => known === form.get('label'));
    if (!label) throw new UserError('A label is right, wrong or none.');
    const given = { id: address.query.id ?? '', label, meant: form.get('meant')?.trim() || undefined };
    await readIndex(stores, (index) => labelCall(index, stores, { ...given, via: 'choice' }));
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
