import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { errorCode, UserError } from '../../base/errors.ts';

const OPENERS: Partial<Record<NodeJS.Platform, string[]>> = {
  darwin: ['open'],
  win32: ['rundll32', 'url.dll,FileProtocolHandler'],
};

/** Fails quietly, since the address has been printed too. No shell sees it. */
export function openBrowser(url: URL): void {
  const { BROWSER } = process.env;
  const [command = 'xdg-open', ...args] = BROWSER ? [BROWSER] : (OPENERS[process.platform] ?? []);
  spawn(command, [...args, url.href], { detached: true, stdio: 'ignore' })
    .on('error', () => {})
    .unref();
}

const PATH = '/callback';

export interface Callback {
  url: string;
  /** The query with which the browser came back. */
  answer: Promise<URLSearchParams>;
  close(): void;
}

/** Waits on loopback for the browser. A request without this sign-in's `state` is turned away. */
export async function listenForCallback(port: number, state: string): Promise<Callback> {
  const server = createServer();
  const answer = new Promise<URLSearchParams>((resolve) => {
    server.on('request', ({ url = '' }, response) => {
      const asked = URL.parse(url, 'http://127.0.0.1');
      const isOurs = asked?.pathname === PATH && asked.searchParams.get('state') === state;
      response.writeHead(isOurs ? 200 : 400, { 'content-type': 'text/plain', connection: 'close' });
      if (!isOurs) return response.end('This is not the sign-in that mcp-attrib is waiting for.\n');
      response.on('close', () => resolve(asked.searchParams));
      return response.end('You can close this tab and go back to the terminal.\n');
    });
  });
  await once(server.listen(port, '127.0.0.1'), 'listening').catch((error) => {
    throw new UserError(`cannot listen on port ${port} (${errorCode(error)}). Choose another with --port.`);
  });
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}${PATH}`,
    answer,
    close: () => server.close().closeAllConnections(),
  };
}
