import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import { serve } from '@hono/node-server';
import { errorCode, UserError } from '../../base/errors.ts';
import { warn } from '../../base/warn.ts';
import { resolveStores } from '../../index/stores.ts';
import { dashboardApp } from '../../outlets/dashboard/app.ts';
import { Address } from '../../views/html/address.ts';
import { catchUpAndRead } from '../catch-up.ts';
import { portNumber } from '../define.ts';
import { parseFilters, print, type ReadingOptions, readingCommand, withFilters } from '../filter-options.ts';
import { lookups } from '../lookups.ts';
import { saveLabel } from './label.ts';

async function dashboard({ store, json, port, ...given }: ReadingOptions & { port: number }): Promise<void> {
  const stores = resolveStores(store);
  const token = randomBytes(16).toString('hex');
  // A period such as 7d stays as it was given, so that it moves with the clock.
  const opening = new Address(token, '/', { ...parseFilters(given), since: given.since, until: given.until });
  const { fetch } = await dashboardApp(
    {
      stores,
      token,
      lookups,
      read: (read) => catchUpAndRead(stores, read),
      saveLabel: (label) => saveLabel(stores, label),
      parseFilters,
    },
    opening,
  );
  const server = serve({ fetch, hostname: '127.0.0.1', port });
  await once(server, 'listening').catch((error) => {
    const cause = errorCode(error) === 'EADDRINUSE' ? 'it is in use' : errorCode(error);
    throw new UserError(`Cannot listen on port ${port}: ${cause}. Give another --port, or 0 for a free one.`);
  });
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}${opening.to('/')}`;
  await print(`${json ? JSON.stringify({ url }) : url}\n`);
  if (!json) warn('Open this address in a browser. Ctrl-C stops the dashboard.');
}

export const command = withFilters(
  readingCommand('dashboard', 'browse and label the calls in a local web page', [
    'dashboard',
    'dashboard --since 7d --port 8123',
  ]),
)
  .option('--port <n>', 'the port on 127.0.0.1; 0 picks a free one', portNumber, 0)
  .action(dashboard);
