import { hash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { raw } from 'hono/html';
import { packageFile } from '../../base/package.ts';
import { count, plural } from '../../base/wording.ts';
import type { ReportAppendix } from '../../reports/report-appendix.ts';
import { titleOf } from '../report/parts.ts';
import { localTime } from '../units.ts';
import { conversationInWords, conversationsTable, story } from './conversations.ts';
import { card, folded, html, htmlDocument } from './markup.ts';
import { type OverviewView, overviewCards } from './overview.ts';
import { serversCard, toolsTable } from './servers.ts';

const MAX_CONVERSATIONS = 20;

const noLink = () => undefined;

function serverCards({ servers }: ReportAppendix) {
  const tools = servers
    .filter(({ tools }) => tools.length > 0)
    .map((server, at) =>
      folded(
        `server-${at}`,
        `${server.server_name}: ${plural(server.tools.length, 'tool')}`,
        toolsTable(server, `tools-${at}`, noLink),
      ),
    );
  return [
    servers.length > 0 && serversCard(servers, noLink),
    tools.length > 0 && card('server-tools', "Each server's tools", tools),
  ];
}

function conversationCards({ conversations, stories }: ReportAppendix, withValues: boolean) {
  const shown = conversations.slice(0, MAX_CONVERSATIONS);
  const all = plural(conversations.length, 'conversation');
  const told = stories.map(({ summary, conversation, next }, at) =>
    folded(`story-${at}`, conversationInWords(summary), [
      story(conversation, { withValues, withRequests: false }),
      next && html`<p class="quiet">These are its first ${count(conversation.calls)} calls.</p>`,
    ]),
  );
  const title = shown.length < conversations.length ? `The latest ${shown.length} of ${all}` : all;
  return [
    shown.length > 0 && card('conversations', title, conversationsTable(shown, noLink)),
    told.length > 0 && card('stories', 'The latest conversations in which something went wrong', told),
  ];
}

/** The dashboard's three views as one file. It has no script and no link, which mail filters distrust. */
export function toHtml(view: OverviewView & ReportAppendix, withValues: boolean): string {
  const styles = readFileSync(packageFile('dist/browser/dashboard.entry.css'), 'utf8');
  const policy = `default-src 'none'; style-src 'sha256-${hash('sha256', styles, 'base64')}'`;
  const title = titleOf(view.overview);
  const narrowed = Object.entries(view.filters)
    .filter(([name]) => name !== 'since' && name !== 'until')
    .map(([name, value]) => `, ${name} ${value}`);
  return htmlDocument(
    title,
    html`<meta http-equiv="Content-Security-Policy" content="${policy}">
<style>${raw(styles)}</style>`,
    html`<header><b class="brand">mcp-attrib</b><h1>${title}${narrowed}</h1></header>
<main>
${overviewCards(view, noLink)}
${serverCards(view)}
${conversationCards(view, withValues)}
<p class="footnote quiet">Written ${localTime(new Date().toISOString())}.</p>
</main>`,
  );
}
