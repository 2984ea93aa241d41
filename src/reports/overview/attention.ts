// What needs attention, with each problem once and a command for each.
import { distinct, type Group, groupBy, sumOf } from '../../base/collections.ts';
import { operandWith, shellWord } from '../../base/printable.ts';
import { count, listOf, plural } from '../../base/wording.ts';
import type { CommandOptions } from '../filters.ts';
import type { OpenCalls } from './open-calls.ts';
import type {
  AnomalyGroup,
  AttentionItem,
  CollisionHit,
  Coverage,
  Findings,
  KnownCollision,
} from './shape.ts';

/** `scan` is a whole command, which covers the servers that collide. */
type Commands = CommandOptions & { scan: string };

const MAX_NAMES = 3;

const UNSET = { server_name: null, tool_name: null, meant_server: null, call_id: null, last_seen: null };

const explain = (id: string, { stores }: Commands) => `mcp-attrib explain ${shellWord(id)}${stores}`;
const toolsIn = (rows: { tool_name: string }[]) => distinct(rows.map(({ tool_name }) => tool_name));
const onlyOne = (names: string[]) => (names.length === 1 ? (names[0] as string) : null);
const latestOf = (times: string[]) => times.sort().at(-1) ?? null;

/** Says how many of the calls were blocked or declined, since those did no harm. */
function stoppedNote(stopped: number, all: number): string {
  if (stopped === 0) return '';
  const which = all === 1 ? 'It was' : stopped === all ? 'All were' : plural(stopped, 'was', 'were');
  return ` ${which} stopped on the way.`;
}

/** Where some writes did land, the note must not seem to be about those. */
function stoppedAmongOthers(stopped: number, others: number): string {
  if (stopped === 0) return '';
  const which = others === 1 ? 'The other call' : `${stopped} of the other calls`;
  return ` ${which} ${stopped === 1 ? 'was' : 'were'} stopped on the way.`;
}

function misroutedItem(rows: Group<OpenCalls>, commands: Commands): AttentionItem {
  const [{ verdict, server_name, meant_server, call_id }] = rows;
  const calls = sumOf(rows, (row) => row.calls);
  const writes = sumOf(rows, (row) => row.landed * row.calls);
  const kinds = [
    writes > 0 && plural(writes, 'write'),
    calls > writes && plural(calls - writes, writes > 0 ? 'other call' : 'call'),
  ];
  const what = `${kinds.filter(Boolean).join(' and ')} (${listOf(toolsIn(rows), MAX_NAMES)}) went to ${server_name}`;
  const meant = meant_server ?? 'another server';
  const stopped = sumOf(rows, (row) => row.stopped);
  const note = writes > 0 ? stoppedAmongOthers(stopped, calls - writes) : stoppedNote(stopped, calls);
  const why = {
    wrong: ` instead of ${meant}.`,
    suspect: `, but ${calls === 1 ? 'was' : 'were'} likely meant for ${meant}.`,
    undecided: ` while the name collided. That is fixed, but nobody has checked ${calls === 1 ? 'this write' : 'these writes'}.`,
  };
  return {
    kind: verdict === 'undecided' ? 'unchecked_write' : verdict,
    message: what + why[verdict] + note,
    server_name,
    tool_name: onlyOne(toolsIn(rows)),
    meant_server,
    call_id,
    last_seen: latestOf(rows.map(({ last_seen }) => last_seen)),
    next_step: explain(call_id, commands),
  };
}

/** Says who got a collision's calls, unless they are all misfiled writes, which have an item of their own. */
function hitsNote(hits: Group<CollisionHit>, flagged: OpenCalls[]): string {
  const calls = sumOf(hits, (hit) => hit.hits);
  if (sumOf(flagged, (row) => row.landed * row.calls) >= calls) return '';
  const servers = Object.keys(hits[0].calls_by_server);
  const reached = servers.filter((server) => hits.some((hit) => hit.calls_by_server[server]));
  const missed = servers.filter((server) => !reached.includes(server));
  const astray = sumOf(flagged, (row) => row.calls);
  return [
    ` ${plural(calls, hits.every(({ is_write }) => is_write) ? 'write' : 'call')} went to ${listOf(reached)}`,
    astray > 0 ? ` (${count(astray)} likely by mistake)` : '',
    missed.length > 0 ? `, none to ${listOf(missed)}.` : '.',
    stoppedNote(
      sumOf(hits, (hit) => hit.stopped),
      calls,
    ),
  ].join('');
}

/** All of these hits are on names that the same servers share. */
function collisionItem(hits: Group<CollisionHit>, open: OpenCalls[], commands: Commands): AttentionItem {
  const [{ calls_by_server, tool_name, call_id }] = hits;
  const servers = Object.keys(calls_by_server);
  const tools = toolsIn(hits);
  const sees = hits.every(({ assumed }) => assumed) ? 'may see' : 'sees';
  const sharers = listOf(servers.length > 1 ? servers : [...servers, 'another server']);
  const names = `${tools.length > 1 ? 'names' : 'name'} ${listOf(tools, MAX_NAMES)}`;
  const flagged = open.filter(
    (row) =>
      row.collided &&
      row.verdict !== 'undecided' &&
      tools.includes(row.tool_name) &&
      servers.includes(row.server_name),
  );
  const message = `${sharers} share the ${names}, and the client ${sees} only one.${hitsNote(hits, flagged)}`;
  return { ...UNSET, kind: 'collision', message, tool_name, call_id, next_step: commands.scan };
}

/** All of these are of one kind and on one server. */
function anomalyItem(groups: Group<AnomalyGroup>, commands: Commands): AttentionItem {
  const [{ kind, message, server_name, tool_name, call_ids }, ...others] = groups;
  const call_id = call_ids[0] ?? null;
  const alike = others.flatMap((group) => group.tool_name ?? []);
  const withoutCall =
    kind === 'definition_changed'
      ? `servers ${operandWith(server_name, commands.stores)}`
      : `doctor${commands.home}`;
  return {
    ...UNSET,
    kind,
    message: alike.length > 0 ? `${message} The same goes for ${listOf(alike, MAX_NAMES)}.` : message,
    server_name,
    tool_name,
    call_id,
    last_seen: latestOf(groups.map(({ last_seen }) => last_seen)),
    next_step: call_id ? explain(call_id, commands) : `mcp-attrib ${withoutCall}`,
  };
}

function unhitCollisionItems(known: KnownCollision[], { scan }: Commands): AttentionItem[] {
  if (known.length === 0) return [];
  const servers = listOf(distinct(known.flatMap((collision) => collision.servers)), MAX_NAMES);
  const sees = known.every(({ assumed }) => assumed) ? 'may see' : 'sees';
  const message = `${servers} share ${plural(known.length, 'tool name')} that nobody has called yet (${listOf(toolsIn(known), MAX_NAMES)}), and the client ${sees} only one tool of each name.`;
  return [{ ...UNSET, kind: 'known_collision', message, next_step: scan }];
}

function misnamedItem(
  { server_name, logged_as }: Coverage['misnamed_servers'][number],
  { home }: Commands,
): AttentionItem {
  const message = `The wrapper of ${server_name} has "--name ${logged_as}", so its calls are counted and judged as calls to ${logged_as}.`;
  return { ...UNSET, kind: 'misnamed', message, server_name, next_step: `mcp-attrib doctor${home}` };
}

const serversOf = (servers: string[]) => JSON.stringify(servers.toSorted());

/** Worst first: what is proven before what is likely, and writes before reads. */
export function listAttention(findings: Findings, open: OpenCalls[], commands: Commands): AttentionItem[] {
  const unfixed = findings.collision_hits.filter(({ fixed }) => !fixed);
  const isFixed = ({ tool_name }: OpenCalls) => !unfixed.some((hit) => hit.tool_name === tool_name);
  // A write may need cleaning up. Any other call that a collision misled is dealt with by fixing the collision.
  const standsAlone = (row: OpenCalls) =>
    row.verdict === 'undecided' ? row.landed && isFixed(row) : row.landed || !row.collided;
  const misrouted = [
    ...groupBy(open.filter(standsAlone), (row) =>
      JSON.stringify([row.verdict, row.server_name, row.meant_server]),
    ).values(),
  ];
  const misroutedItems = (test: (first: OpenCalls) => unknown) =>
    misrouted.filter(([first]) => test(first)).map((rows) => misroutedItem(rows, commands));

  const collisions = groupBy(unfixed, (hit) => serversOf(Object.keys(hit.calls_by_server)));
  const collisionItems = (isWrite: boolean) =>
    [...collisions.values()]
      .filter(([first]) => first.is_write === isWrite)
      .map((hits) => collisionItem(hits, open, commands));

  const anomalies = groupBy(
    findings.anomalies.filter(({ is_symptom, dismissed }) => !is_symptom && !dismissed),
    ({ kind, server_name }) => `${kind} ${server_name}`,
  );
  return [
    // These come first because the verdicts below them may be false.
    ...findings.coverage.misnamed_servers.map((server) => misnamedItem(server, commands)),
    ...misroutedItems(({ verdict }) => verdict === 'wrong'),
    ...misroutedItems(({ verdict, landed }) => verdict === 'suspect' && landed),
    ...collisionItems(true),
    ...misroutedItems(({ verdict }) => verdict === 'undecided'),
    ...misroutedItems(({ verdict, landed }) => verdict === 'suspect' && !landed),
    ...collisionItems(false),
    ...[...anomalies.values()].map((groups) => anomalyItem(groups, commands)),
    ...unhitCollisionItems(
      findings.known_collisions.filter(({ servers }) => !collisions.has(serversOf(servers))),
      commands,
    ),
  ];
}
