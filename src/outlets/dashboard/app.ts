// The dashboard's routes.
import { readFileSync } from 'node:fs';
import type { HttpBindings } from '@hono/node-server';
import { type Context, Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { errorMessage, UserError } from '../../base/errors.ts';
import { packageFile } from '../../base/package.ts';
import { didYouMean } from '../../base/suggest.ts';
import { queryLabelChoices } from '../../reports/call-list.ts';
import { findCall, withVerdict } from '../../reports/explain.ts';
import type { Index } from '../../reports/lookups.ts';
import { Address, type PagePath } from '../../views/html/address.ts';
import type { Refusals } from '../../views/html/call.ts';
import { card, html, link } from '../../views/html/markup.ts';
import { layout } from '../../views/html/page.ts';
import { guard } from './guard.ts';
import { type PageAnswer, Pages } from './pages.ts';
import { saveChosenRule } from './rules.ts';
import type { DashboardSetup } from './setup.ts';

const MAX_FORM_BYTES = 16 << 10;

const bundled = (extension: string) =>
  readFileSync(packageFile(`dist/browser/dashboard.entry.${extension}`), 'utf8');

/** Saves what a form says of the call with this id. Returns why it did not, if it did not. */
type Saver = (setup: DashboardSetup, id: string, form: URLSearchParams) => Promise<Refusals | undefined>;

/** The message of an error that the user can mend. Any other is thrown on. */
function userMessage(error: unknown): string {
  if (error instanceof UserError) return error.message;
  throw error;
}

const trySaveLabel: Saver = async ({ read, stores, saveLabel }, id, form) => {
  const label = (['right', 'wrong', 'skip', 'none'] as const).find((known) => known === form.get('label'));
  if (!label) throw new UserError('A label is skip, right, wrong or none.');
  const meant = form.get('meant')?.trim() || undefined;
  const { servers, rivals } = await read((index) => ({
    servers: queryLabelChoices(index),
    rivals: findCall(index, stores, id).analysis.rivals,
  }));
  if (meant && ![...servers, ...rivals].includes(meant) && !form.has('insist')) {
    const message = `The log knows no server named ${meant}.${didYouMean(meant, servers)}`;
    return { label: { meant, message, isUnknownServer: true } };
  }
  return saveLabel({ id, label, meant, via: 'choice' }).then(
    () => undefined,
    (error) => ({ label: { meant, message: userMessage(error) } }),
  );
};

const trySaveRule: Saver = async ({ read, stores }, id, form) => {
  const call = await read((index) => withVerdict(findCall(index, stores, id)));
  return saveChosenRule(call, stores.home, form).then(
    () => undefined,
    (error) => ({ rule: `Nothing was saved: ${userMessage(error)}` }),
  );
};

/** The page at `opening` is worked out before this returns. */
export async function dashboardApp(setup: DashboardSetup, opening: Address) {
  const { token, read } = setup;
  const pages = new Pages(setup);
  // A long first indexing shows its progress in the terminal, and not as a page that never loads.
  await read((index) => pages.overview(index, opening));

  const [script, styles] = [bundled('js'), bundled('css')];
  const addressOf = (c: Context, path = c.req.path as PagePath) => new Address(token, path, c.req.query());
  async function show(
    c: Context,
    draw: (index: Index, address: Address) => PageAnswer | Promise<PageAnswer>,
    address = addressOf(c),
  ) {
    const page = await read((index) => draw(index, address));
    return c.html(layout(page, address), page.isRefusal ? 400 : 200);
  }

  const app = new Hono<{ Bindings: HttpBindings }>().use(guard(token));
  app.get('/page.js', (c) => c.body(script, 200, { 'Content-Type': 'text/javascript; charset=utf-8' }));
  app.get('/page.css', (c) => c.body(styles, 200, { 'Content-Type': 'text/css; charset=utf-8' }));
  app.get('/stamp', async (c) => c.text(await read((index) => pages.stamp(index, addressOf(c)))));
  app.get('/', (c) => show(c, pages.overview.bind(pages)));
  app.get('/servers', (c) => show(c, pages.servers.bind(pages)));
  app.get('/conversations', (c) => show(c, pages.conversations.bind(pages)));
  app.get('/conversation', (c) => show(c, pages.conversation.bind(pages)));
  app.get('/calls', (c) => show(c, pages.calls.bind(pages)));
  app.get('/call', (c) => show(c, pages.call.bind(pages)));

  const tooBig = (c: Context) => c.text('A form takes at most 16 KiB.\n', 413);
  app.post('*', bodyLimit({ maxSize: MAX_FORM_BYTES, onError: tooBig }));
  const saveWith = (save: Saver, card: string) => async (c: Context) => {
    const address = addressOf(c, '/call');
    const refusals = await save(setup, address.query.id ?? '', new URLSearchParams(await c.req.text()));
    if (refusals) return show(c, (index) => pages.call(index, address, refusals), address);
    return c.redirect(`${address.bare('/call', address.query)}#${card}`, 303);
  };
  app.post('/label', saveWith(trySaveLabel, 'verdict'));
  app.post('/rule', saveWith(trySaveRule, 'rule'));

  app.onError((error, c) => {
    const address = addressOf(c);
    const content = card('empty', 'That did not work', [
      html`<p role="alert">${errorMessage(error)}</p>`,
      link(address.bare('/'), 'Start again', 'button'),
    ]);
    return c.html(layout({ title: 'Error', content }, address), error instanceof UserError ? 400 : 500);
  });
  return app;
}
