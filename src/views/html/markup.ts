import { html as escaping } from 'hono/html';
import type { HtmlEscapedString } from 'hono/utils/html';
import { printable } from '../../base/printable.ts';
import { count } from '../../base/wording.ts';

type Html = HtmlEscapedString;
export type Content = Html | string | number | false | null | undefined | Content[];

const withPrintableText = (value: Content): Content =>
  typeof value === 'string' ? printable(value) : Array.isArray(value) ? value.map(withPrintableText) : value;

/** A template that escapes every value put into it, except those that it returned itself. */
export const html = (parts: TemplateStringsArray, ...values: Content[]) =>
  escaping(parts, ...values.map(withPrintableText)) as Html;

export const link = (href: string | undefined, content: Content, style = '') =>
  href
    ? html`<a class="${style}" href="${href}">${content}</a>`
    : html`<span class="${style}">${content}</span>`;

export const quiet = (text: string) => link(undefined, text, 'quiet');

/** A count that leads to its calls, if there are any. */
export const figure = (href: string | undefined, calls: number, style = '') =>
  calls > 0 ? link(href, count(calls), style) : quiet('0');

export const badge = (text: string, tone = text) => html`<span class="badge ${tone}">${text}</span>`;

/** Text of several lines, such as an error or a request, with its line breaks. */
export const lines = (text: string) =>
  text
    .trim()
    .replaceAll('\t', ' ')
    .split(/\r\n?|\n/)
    .map((line, at) => [at > 0 && html`<br>`, line]);

export const oneLine = (text: string) => text.replace(/\s+/g, ' ');

/** Why a form was refused, to be put beside its field. */
export const problem = (message: string | undefined) =>
  message && html`<p class="problem" role="alert">${message}</p>`;

export const card = (id: string, title: string, content: Content) =>
  html`<section class="card" id="${id}"><h2>${title}</h2>${content}</section>`;

export const folded = (id: string, summary: string, content: Content) =>
  html`<details id="${id}"><summary>${summary}</summary>${content}</details>`;

/** The first `most` items, and the rest on request. */
export const firstOf = <Item>(id: string, items: Item[], most: number, draw: (items: Item[]) => Content) => [
  draw(items.slice(0, most)),
  items.length > most && folded(`more-${id}`, `${count(items.length - most)} more`, draw(items.slice(most))),
];

/** The first `textColumns` columns hold text, and the rest figures. A column with nothing in it is left out. */
export function table(titles: string[], textColumns: number, rows: Content[][]): Html {
  const columns = titles
    .map((title, at) => ({ title, at, style: at < textColumns ? 'text' : 'number' }))
    .filter(({ at }) => rows.some((row) => row[at]));
  const head = columns.map(({ title, style }) => html`<th scope="col" class="${style}">${title}</th>`);
  // On a phone each cell shows its own title.
  const body = rows.map(
    (row) =>
      html`<tr>${columns.map(({ title, at, style }) => html`<td data-title="${title}" class="${style}">${row[at]}</td>`)}</tr>`,
  );
  return html`<div class="scroll"><table><thead><tr>${head}</tr></thead><tbody>${body}</tbody></table></div>`;
}

/** A stacked bar. It is SVG because the content security policy allows no style attribute. */
export function bar(parts: [tone: string, size: number][], whole: number): Html {
  let end = 0;
  const rects = parts.map(([tone, size]) => {
    end += size;
    return html`<rect class="${tone}" x="${end - size}" width="${size}" height="1"/>`;
  });
  return html`<svg class="bar" viewBox="0 0 ${whole || 1} 1" preserveAspectRatio="none" aria-hidden="true">${rects}</svg>`;
}

export const htmlDocument = (title: string, head: Content, body: Content) =>
  html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title} · mcp-attrib</title>
${head}
</head>
<body>${body}</body>
</html>
`.toString();
