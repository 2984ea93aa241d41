// Keeps a page up to date, and sends its forms, without losing what the user was doing.

const INTERVAL_MS = 1500;
/** The ids of the parts of a page that are replaced. */
const PARTS = ['filters', 'content'];

type Field = HTMLInputElement | HTMLSelectElement;

const focusableIn = (part: Element) => [...part.querySelectorAll<HTMLElement>('a, button, summary, input')];
const identityOf = (element: Element) =>
  element.id || element.getAttribute('href') || element.getAttribute('value') || element.textContent;
const stampOf = (page: Document) => page.getElementById('content')?.dataset.stamp;
const parse = (text: string) => new DOMParser().parseFromString(text, 'text/html');

async function get(url: string): Promise<string> {
  const response = await fetch(url);
  if (!response.ok) throw new Error(response.statusText);
  return response.text();
}

/** Replacing this part would close an open menu, break off a half-typed word, or drop a selection. */
function isInUse(part: Element): boolean {
  const selection = getSelection();
  const isSelected = selection?.type === 'Range' && selection.containsNode(part, true);
  return isSelected || part.querySelector('input:not([type="radio"]):focus, select:focus') !== null;
}

function copyFields(part: Element, fresh: Element): void {
  for (const { id, value } of part.querySelectorAll<Field>('input[id], select[id]')) {
    const field = fresh.querySelector<Field>(`#${id}`);
    if (field) field.value = value;
  }
  const chosen = part.querySelector<HTMLInputElement>('input:checked')?.value;
  for (const radio of fresh.querySelectorAll<HTMLInputElement>('[type="radio"]'))
    radio.checked ||= radio.value === chosen;
}

/** Keeps what was unfolded, and the keyboard's place. */
function replacePart(part: Element, fresh: Element): void {
  const unfolded = [...part.querySelectorAll('details[open]')].map(({ id }) => id);
  const focused = focusableIn(part).find((element) => element === document.activeElement);
  for (const details of fresh.querySelectorAll('details')) details.open ||= unfolded.includes(details.id);
  part.replaceWith(fresh);
  if (focused)
    focusableIn(fresh)
      .find((element) => identityOf(element) === identityOf(focused))
      ?.focus({ preventScroll: true });
}

export function keepLive(afterRefresh: () => void): void {
  const status = document.getElementById('live') as HTMLElement;
  let stamp = stampOf(document);
  /** The latest page from the server. A part leaves it when it is shown. */
  let waiting: Document | undefined;
  let formsSent = 0;

  const show = (state: string, text: string) => {
    if (status.className === state) return;
    status.className = state;
    status.textContent = text;
  };

  async function check(): Promise<void> {
    if (document.hidden) return;
    const sentBefore = formsSent;
    if ((await get(status.dataset.href as string)) !== stamp) {
      const page = parse(await get(location.href));
      // The answer to a form that was sent meanwhile is newer than this page.
      if (formsSent !== sentBefore) return;
      [waiting, stamp] = [page, stampOf(page)];
    }
    for (const id of PARTS) {
      const [part, fresh] = [document.getElementById(id), waiting?.getElementById(id)];
      if (!part || !fresh || isInUse(part)) continue;
      copyFields(part, fresh);
      replacePart(part, fresh);
      afterRefresh();
    }
    if (waiting?.getElementById('content')) show('paused', 'Paused while you type or select');
    else show('on', 'Live');
  }

  /** Shows the answer in place. Loading it as a new page would scroll back to the top. */
  async function send(form: HTMLFormElement, button: HTMLElement | null): Promise<void> {
    const body = new URLSearchParams([...new FormData(form, button)] as string[][]);
    const card = form.closest('.card')?.id;
    const page = parse(
      await (await fetch(form.getAttribute('action') as string, { method: 'POST', body })).text(),
    );
    const fresh = page.getElementById('content');
    if (!fresh) throw new Error('The answer is not a page.');
    formsSent++;
    [waiting, stamp] = [undefined, stampOf(page)];
    replacePart(document.getElementById('content') as HTMLElement, fresh);
    const outcome = fresh.querySelector('[role="alert"]') ?? fresh.querySelector(`#${card} [role="status"]`);
    outcome?.scrollIntoView({ block: 'nearest' });
    fresh.querySelector<HTMLElement>('[aria-invalid="true"]')?.focus();
  }

  document.addEventListener('submit', (event) => {
    const form = event.target as HTMLFormElement;
    if (form.method !== 'post') return;
    event.preventDefault();
    send(form, event.submitter).catch(() =>
      alert('Nothing was saved. Check that `mcp-attrib dashboard` is still running at this address.'),
    );
  });

  const loop = async () => {
    await check().catch(() => show('off', 'Not updating'));
    setTimeout(loop, INTERVAL_MS);
  };
  if (stamp) loop();
}
