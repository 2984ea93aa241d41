import { ruleFor } from '../../analysis/evidence/rule.ts';
import { addRivals, type Contest, type Rival } from '../../analysis/rivals.ts';
import type { CallRecord, Outcome } from '../../model/call.ts';
import { parseCallLine } from '../../model/call.ts';
import type { LabelFact } from '../../model/label.ts';
import { coversTool, namesItsTool, type Rule } from '../../model/rule.ts';
import type { Index } from '../connection.ts';
import { Connections } from '../connections/query.ts';
import type { Route } from '../ingest/routes.ts';
import { wrapperWasRunning } from './running.ts';

export interface CallRow {
  seq: number;
  id: string;
  ts: string;
  route: number;
  imported: number;
  partner: number | null;
  session: string | null;
  outcome: Outcome;
  duration_ms: number | null;
  args_hash: string | null;
  client_call_id: string | null;
  line: string;
}

type Located = Pick<CallRow, 'seq' | 'ts' | 'route' | 'session' | 'partner'> & {
  /** Its record has one of the rare fields, such as `rule_server`. */
  notable?: number;
};

export interface Placed extends Contest {
  /** The transcript's record of a wire call. */
  partner?: CallRow;
  addressed?: string;
  label?: Pick<LabelFact, 'label' | 'meant'>;
}

/** The index holds only lines that have passed this check before. */
export const parseRecord = (line: string) => parseCallLine(line) as CallRecord;

/** What the steps of one analysis share. */
export class Context {
  private readonly connections: Connections;
  private readonly routes: Map<number, Route>;
  private readonly labels: Map<number, NonNullable<Placed['label']>>;
  private readonly rulesByRoute = new Map<number, Rule[]>();

  constructor(
    readonly index: Index,
    private readonly rulesByStore: Map<string, Rule[]>,
  ) {
    this.connections = new Connections(index);
    this.routes = new Map(index.all<Route>('SELECT * FROM routes').map((route) => [route.route, route]));
    const labels = index.all<{ seq: number; label: 'right' | 'wrong'; meant: string | null }>(
      `SELECT seq, label, meant FROM labels CROSS JOIN call_rows USING (id)
       WHERE label IN ('right', 'wrong') ORDER BY labels.ts`,
    );
    this.labels = new Map(labels.map(({ seq, label, meant }) => [seq, { label, meant: meant ?? undefined }]));
  }

  route(id: number): Route {
    return this.routes.get(id) as Route;
  }

  row(seq: number): CallRow {
    return this.index.get<CallRow>('SELECT * FROM call_rows WHERE seq = ?', seq) as CallRow;
  }

  record(seq: number): CallRecord {
    return parseRecord(this.index.value('SELECT line FROM call_rows WHERE seq = ?', seq) as string);
  }

  rules({ route, store, tool_name }: Route): Rule[] {
    let rules = this.rulesByRoute.get(route);
    if (!rules) {
      rules = this.rulesByStore.get(store)?.filter((rule) => coversTool(rule, tool_name)) ?? [];
      this.rulesByRoute.set(route, rules);
    }
    return rules;
  }

  /**
   * A call's rivals: those of its host and its conversation, and any that the user or the model named.
   * Without its `record`, which is slow to fetch, rules are tried only if the call has no other rival.
   */
  place(call: Located, record?: CallRecord): Placed {
    const route = this.route(call.route);
    const contest = this.connections.contest(route, call.session, call.ts);
    const label = this.labels.get(call.seq) ?? this.labels.get(call.partner ?? 0);
    const rules = route.gap ? [] : this.rules(route);
    const mayBreakRule =
      (record || contest.rivals.length === 0) &&
      rules.some(
        (rule) =>
          rule.server !== route.server_name && (namesItsTool(rule) || record?.rule_server || call.notable),
      );
    if (call.partner === null && !label && !mayBreakRule) return contest;

    const { server_name } = route;
    const placed: Placed = { ...contest, label };
    let clientSide: Rival[] = [];
    if (call.partner !== null) {
      placed.partner = this.row(call.partner);
      const addressed = this.route(placed.partner.route);
      clientSide = this.connections.contest(addressed, placed.partner.session, call.ts).rivals;
      const elsewhere =
        addressed.server_name !== server_name && wrapperWasRunning(this.index, addressed, call.ts);
      placed.addressed = elsewhere ? addressed.server_name : undefined;
    }
    placed.rivals = addRivals(server_name, contest.rivals, {
      clientSide,
      named: [placed.addressed, label?.meant],
    });
    if (mayBreakRule) {
      const servers = [server_name, ...placed.rivals.map(({ name }) => name)];
      const rule = ruleFor(record ?? this.record(call.seq), rules, servers);
      placed.rivals = addRivals(server_name, placed.rivals, { named: [rule?.server] });
    }
    return placed;
  }
}

/** A user who says that a call went to the wrong server knows of a rival, even if the log does not. */
export const isContested = ({ rivals, label }: Placed) => rivals.length > 0 || label?.label === 'wrong';
