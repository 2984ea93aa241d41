// The routing picture: a ribbon from each contested name to each server that got its calls.

import { sumOf } from '../../base/collections.ts';
import { count, plural } from '../../base/wording.ts';
import type { CollisionHit, ContestedName, Overview, Tally } from '../../reports/overview/shape.ts';
import type { LinkTo } from './address.ts';
import { badge, card, firstOf, html, link } from './markup.ts';

export const JUDGED = ['wrong', 'suspect', 'undecided', 'right'] as const;

const MAX_SHOWN = 3;
// These sizes are in the SVG's own units. CSS stretches it to the list of servers, whose rows are equally tall.
const ROW = 44;
const THICKEST = 26;
const THINNEST = 3;

type Verdicts = Omit<Tally, 'contested'>;

interface Routing {
  tool: string;
  /** A rival that got no call is there too. */
  servers: Map<string, Verdicts>;
}

const callsIn = (verdicts: Verdicts) => sumOf(JUDGED, (verdict) => verdicts[verdict]);
const total = ({ servers }: Routing, of: (verdicts: Verdicts) => number) => sumOf([...servers.values()], of);

function groupByTool(rows: ContestedName[]): Routing[] {
  const byTool = new Map<string, Routing['servers']>();
  for (const row of rows) {
    const servers: Routing['servers'] = byTool.get(row.tool_name) ?? new Map();
    byTool.set(row.tool_name, servers);
    for (const name of [row.server_name, ...JSON.parse(row.rivals)])
      if (!servers.has(name)) servers.set(name, { wrong: 0, suspect: 0, undecided: 0, right: 0 });
    for (const verdict of JUDGED) (servers.get(row.server_name) as Verdicts)[verdict] += row[verdict];
  }
  return [...byTool].map(([tool, servers]) => ({ tool, servers }));
}

function ribbons(routing: Routing, to: LinkTo) {
  const { tool, servers } = routing;
  const calls = total(routing, callsIn);
  const thickness = (part: number) => (part > 0 ? Math.max(THINNEST, (THICKEST * part) / calls) : 0);
  const thicknessOf = (verdicts: Verdicts) => sumOf(JUDGED, (verdict) => thickness(verdicts[verdict]));
  const height = ROW * servers.size;
  const curve = (from: number, until: number) => `0 ${from}C50 ${from} 50 ${until} 100 ${until}`;

  let left = (height - total(routing, thicknessOf)) / 2;
  const shapes = [...servers].map(([server, verdicts], row) => {
    let right = ROW * (row + 0.5) - thicknessOf(verdicts) / 2;
    if (callsIn(verdicts) === 0) return html`<path class="unused" d="M${curve(left, right)}"/>`;
    return JUDGED.filter((verdict) => verdicts[verdict] > 0).map((verdict) => {
      const size = thickness(verdicts[verdict]);
      const outline = `M${curve(left, right)}v${size}C50 ${right + size} 50 ${left + size} 0 ${left + size}z`;
      left += size;
      right += size;
      const shape = html`<path class="${verdict}" d="${outline}"><title>${plural(verdicts[verdict], `${verdict} call`)}</title></path>`;
      const href = to('/calls', { tool, server, verdict });
      // The keyboard skips the ribbon, since the figures beside it have the same links.
      return href ? html`<a href="${href}" tabindex="-1">${shape}</a>` : shape;
    });
  });
  return html`<svg viewBox="0 0 100 ${height}" preserveAspectRatio="none" aria-hidden="true">${shapes}</svg>`;
}

const collisionBadge = ({ fixed, assumed, is_write }: CollisionHit) =>
  fixed
    ? badge('collision fixed', 'right')
    : badge(assumed ? 'may collide' : is_write ? 'write collision' : 'collision', 'collision');

/** `narrowed` says that a filter hides the calls of rivals, which is not the same as their getting none. */
export function routingCard(rows: ContestedName[], overview: Overview, narrowed: boolean, to: LinkTo) {
  const hitOf = (tool: string) => overview.collision_hits.find(({ tool_name }) => tool_name === tool);
  const picture = (routing: Routing) => {
    const { tool } = routing;
    const hit = hitOf(tool);
    const servers = [...routing.servers].map(([server, verdicts]) => {
      const figures = JUDGED.filter((verdict) => verdicts[verdict] > 0).map((verdict) =>
        link(to('/calls', { tool, server, verdict }), `${count(verdicts[verdict])} ${verdict}`, verdict),
      );
      const none = html`<span class="quiet">${narrowed ? 'none in this selection' : 'never got a call'}</span>`;
      return html`<li class="${figures.length === 0 && 'idle'}"><b>${server}</b><div>${figures.length > 0 ? figures : none}</div></li>`;
    });
    const calls = link(to('/calls', { tool, only: 'contested' }), plural(total(routing, callsIn), 'call'));
    return html`<div class="routing">
      <div class="name"><b>${tool}</b><div>${calls} ${hit && collisionBadge(hit)}</div></div>
      ${ribbons(routing, to)}<ul>${servers}</ul>
    </div>`;
  };

  // Tools come in the order of "Needs attention", and the rest by their number of calls.
  const place = ({ tool }: Routing) => {
    const at = overview.attention.findIndex(({ tool_name }) => tool_name === tool);
    return at < 0 ? overview.attention.length : at;
  };
  const routings = groupByTool(rows).sort(
    (a, b) => place(a) - place(b) || total(b, callsIn) - total(a, callsIn),
  );
  return (
    routings.length > 0 &&
    card(
      'routing',
      'Tools that several servers offer',
      firstOf('routing', routings, MAX_SHOWN, (part) => part.map(picture)),
    )
  );
}
