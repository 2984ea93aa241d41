import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { launchChromium } from './chromium.mjs';

let browser;
beforeAll(async () => {
  browser = await launchChromium();
});
afterAll(() => browser?.close());

export const PHONE = { viewport: { width: 360, height: 640 } };

/** Any test fails on a script error, a breach of the content policy, or a request to another origin. */
export async function open(address, options = {}) {
  const url = new URL(address);
  const page = await browser.newPage({ viewport: { width: 1280, height: 720 }, ...options });
  page.setDefaultTimeout(15_000);
  const faults = [];
  page.on('pageerror', (error) => faults.push(error.message));
  page.on(
    'console',
    (message) => /Content Security Policy/.test(message.text()) && faults.push(message.text()),
  );
  page.on('request', (request) => new URL(request.url()).origin !== url.origin && faults.push(request.url()));
  onTestFinished(async () => {
    await page.close();
    expect(faults).toEqual([]);
  });
  await page.goto(url.href);
  return page;
}

export const rows = (page) => page.locator('#calls li');
export const tab = (page, name) => page.locator('header').getByRole('link', { name });
export const button = (page, name) => page.getByRole('button', { name, exact: true });
/** Waits for the element to hold the text. */
export const shows = (page, selector, hasText) => page.locator(selector, { hasText }).first().waitFor();
