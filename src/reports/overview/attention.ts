import { shellWord } from '../../base/printable.ts';
import { listOf, plural } from '../../base/wording.ts';
import type {
  AnomalyGroup,
  AttentionItem,
  CollisionHit,
  Coverage,
  KnownCollision,
  Overview,
  Pair,
} from './shape.ts';

const explain = (id: string, storeOptions: string) => `mcp-attrib explain ${shellWord(id)}${storeOptions}`;

/** Says how many of the calls were blocked or declined, since those did no harm. */
function stoppedNote(stopped: number, all: number): string {
  if (stopped === 0) return '';
  const which = all === 1 ? 'It was' : stopped === all ? 'All were' : plural(stopped, 'was', 'were');
  return ` ${which} stopped on the way.`;
}

function pairItem(kind: 'wrong' | 'suspect', pair: Pair, storeOptions: string): AttentionItem {
  const { tool_name, server_name, meant_server, call_id } = pair;
  const calls = plural(pair[kind], `${tool_name} call`);
  const meant = meant_server ?? 'another server';
  const message =
    kind === 'wrong'
      ? `${calls} went to ${server_name} instead of ${meant}.${stoppedNote(pair.stopped, pair.wrong)}`
      : `${calls} on ${server_name} may have been meant for ${meant}.`;
  return { kind, message, server_name, tool_name, call_id, next_step: explain(call_id, storeOptions) };
}

function collisionItem(
  { tool_name, hits, stopped, calls_by_server, is_write, call_id }: CollisionHit,
  next_step: string,
): AttentionItem {
  const servers = Object.keys(calls_by_server);
  const reached = servers.filter((server) => calls_by_server[server]);
  const missed = servers.filter((server) => !calls_by_server[server]);
  const calls = plural(hits, is_write ? 'write' : 'call');
  const message = `${tool_name} collides: ${calls} went to ${listOf(reached)}${missed.length > 0 ? `, none to ${listOf(missed)}` : ''}.${stoppedNote(stopped, hits)}`;
  return { kind: 'collision', message, server_name: null, tool_name, call_id, next_step };
}

function anomalyItem(
  { kind, message, server_name, tool_name, call_ids }: AnomalyGroup,
  storeOptions: string,
): AttentionItem {
  const call_id = call_ids[0] ?? null;
  const next_step = call_id
    ? explain(call_id, storeOptions)
    : `mcp-attrib ${kind === 'definition_changed' ? 'scan' : 'doctor'}`;
  return { kind, message, server_name, tool_name, call_id, next_step };
}

function unhitCollisionItems(known: KnownCollision[], next_step: string): AttentionItem[] {
  if (known.length === 0) return [];
  const names = listOf(
    known.map(({ tool_name }) => tool_name),
    3,
  );
  const message = `${plural(known.length, 'colliding name has', 'colliding names have')} had no call yet: ${names}.`;
  return [
    {
      kind: 'known_collision',
      message,
      server_name: null,
      tool_name: null,
      call_id: null,
      next_step,
    },
  ];
}

function misnamedItem({ server_name, logged_as }: Coverage['misnamed_servers'][number]): AttentionItem {
  const message = `The wrapper of ${server_name} has "--name ${logged_as}", so its calls are counted and judged as calls to ${logged_as}.`;
  return {
    kind: 'misnamed',
    message,
    server_name,
    tool_name: null,
    call_id: null,
    next_step: 'mcp-attrib doctor',
  };
}

/** What needs attention, worst first: what is proven before what is likely, and writes before reads. */
export function listAttention(
  overview: Omit<Overview, 'attention'>,
  scanCommand: string,
  storeOptions: string,
): AttentionItem[] {
  const { anomalies, known_collisions } = overview;
  const collision_hits = overview.collision_hits.filter(({ fixed }) => !fixed);
  const pairs = overview.wrong_server.pairs.toSorted((a, b) => Number(b.is_write) - Number(a.is_write));
  return [
    // These come first because the verdicts below them may be false.
    ...overview.coverage.misnamed_servers.map(misnamedItem),
    ...pairs.filter(({ wrong }) => wrong > 0).map((pair) => pairItem('wrong', pair, storeOptions)),
    ...collision_hits.filter(({ is_write }) => is_write).map((hit) => collisionItem(hit, scanCommand)),
    ...pairs.filter(({ wrong }) => wrong === 0).map((pair) => pairItem('suspect', pair, storeOptions)),
    ...collision_hits.filter(({ is_write }) => !is_write).map((hit) => collisionItem(hit, scanCommand)),
    ...anomalies.map((group) => anomalyItem(group, storeOptions)),
    ...unhitCollisionItems(known_collisions, scanCommand),
  ];
}
