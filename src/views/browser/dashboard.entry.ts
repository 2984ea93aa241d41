// The server draws the pages. This adds the chart, and keeps a page up to date.
import './theme.css';
import './page.css';
import './cards.css';
import './routing.css';
import './call-list.css';
import { drawChart } from './chart.ts';

const INTERVAL_MS = 1500;

const main = () => document.querySelector('main') as HTMLElement;
const focusable = () => [...main().querySelectorAll<HTMLElement>('a, button, summary')];
const identityOf = (element: Element) => element.getAttribute('href') ?? element.textContent;

async function get(url: string): Promise<string> {
  const response = await fetch(url);
  if (!response.ok) throw new Error(response.statusText);
  return response.text();
}

/** Replacing the content would lose a half-typed name, or a selection about to be copied. */
const isInUse = () => main().querySelector('input:focus') !== null || getSelection()?.type === 'Range';

/** Keeps what was unfolded, and the keyboard's place. */
function replaceMain(page: string): void {
  const unfolded = [...main().querySelectorAll('details[open]')].map(({ id }) => id);
  const focused = focusable().find((element) => element === document.activeElement);
  const fresh = new DOMParser().parseFromString(page, 'text/html').querySelector('main') as HTMLElement;
  for (const details of fresh.querySelectorAll('details')) details.open = unfolded.includes(details.id);
  main().replaceWith(fresh);
  if (focused)
    focusable()
      .find((element) => identityOf(element) === identityOf(focused))
      ?.focus({ preventScroll: true });
}

/** Asks whether the stores have changed, and if so loads this page's content again. */
function keepLive(afterRefresh: () => void): void {
  const status = document.getElementById('live') as HTMLElement;
  const show = (state: string, text: string) => {
    if (status.className === state) return;
    status.className = state;
    status.textContent = text;
  };
  const check = async () => {
    if (document.hidden) return;
    if ((await get(status.dataset.href as string)) !== main().dataset.stamp && !isInUse()) {
      replaceMain(await get(location.href));
      afterRefresh();
    }
    show('on', 'Live');
  };
  const loop = async () => {
    await check().catch(() => show('off', 'Not updating'));
    setTimeout(loop, INTERVAL_MS);
  };
  // An error page has no stamp.
  if (main().dataset.stamp) loop();
}

drawChart();
keepLive(drawChart);
matchMedia('(prefers-color-scheme: dark)').addEventListener('change', drawChart);

// A filter that is not set stays out of the URL.
document.querySelector<HTMLFormElement>('.filters')?.addEventListener('formdata', ({ formData }) => {
  for (const [name, value] of [...formData]) if (value === '') formData.delete(name);
});
