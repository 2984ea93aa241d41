import { spawn } from 'node:child_process';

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
