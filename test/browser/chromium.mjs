import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';

const OFFLINE =
  '--disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update --disable-sync';

export function launchChromium(env = process.env) {
  const onPath = process.env.PATH.split(delimiter)
    .flatMap((dir) => ['chromium', 'chromium-browser', 'google-chrome'].map((name) => join(dir, name)))
    .find(existsSync);
  const executablePath = process.env.CHROMIUM_PATH ?? onPath;
  if (!executablePath) throw new Error('Install Chromium, or set CHROMIUM_PATH.');
  return chromium.launch({ executablePath, env, args: OFFLINE.split(' ') });
}
