// Reads what the analysis needs to know about a call: its target, its rules, its label and its rivals.
import { ruleFor } from '../../analysis/evidence/rule.ts';
import { addRivals, type Contest } from '../../analysis/rivals.ts';
import { Cache } from '../../base/cache.ts';
import { rivalKey } from '../../model/collision.ts';
import type { LabelFact } from '../../model/label.ts';
import type { CallTarget } from '../../model/observation.ts';
import { coversTool, namesItsTool, type Rule } from '../../model/rule.ts';
import type { ServerNotes } from '../../model/server-notes.ts';
import { queryGuardNotes } from '../calls/guard-notes.ts';
import { queryObservedRecord } from '../calls/records.ts';
import type { Index } from '../connection.ts';
import { Connections } from '../connections/query.ts';
import { wrapperWasRunning } from '../connections/running.ts';

/** The columns of `call_rows` that decide a call's rivals. */
export interface CallRow {
  seq: number;
  ts: string;
  target: number;
  project: string | null;
  session: string | null;
  sources: string;
  addressed_target: number | null;
  addressed_project: string | null;
  addressed_session: string | null;
  rule_server: string | null;
}

export const CALL_COLUMNS =
  'seq, ts, target, project, session, sources, addressed_target, addressed_project, addressed_session, rule_server';

type Label = Pick<LabelFact, 'label' | 'meant'>;

/** A contest that includes the rivals that the model, a label or a rule named. */
export interface CallContest extends Contest {
  /** The server that the model addressed, where another one got the call. */
  addressed?: string;
  label?: Label;
}

/** A user who says that a call went to the wrong server knows of a rival, even if the log does not. */
export const isContested = ({ rivals, label }: CallContest) => rivals.length > 0 || label?.label === 'wrong';

/** A wrapper inside a plugin knows only the last part of its server's name, and some clients sanitise names. */
const plainName = ({ server_name }: CallTarget) => rivalKey(server_name.replace(/^plugin[:_][^:_]+[:_]/, ''));

/**
 * A wrapper that was written by hand may have any name. Its name is known to be the client's own for some server if
 * `install` wrote it, which also notes the `source`, or if a hook has seen a call to that name in this project.
 */
const HAS_CLIENTS_NAME = `
  SELECT 1 FROM connection_rows WHERE session = :session AND server_name = :server_name AND source NOT NULL
  UNION ALL
  SELECT 1 FROM hooked_tools CROSS JOIN call_targets USING (target)
  WHERE project = :project AND server_name = :server_name AND client_id = :client_id AND :day BETWEEN since AND until`;

function disagreesWithHook(index: Index, call: CallRow, got: CallTarget, addressed: CallTarget): boolean {
  if (!call.sources.includes('hook') || addressed.attribution_gap) return false;
  if (plainName(got) === plainName(addressed)) return false;
  const { session, addressed_project: project, ts } = call;
  const names = { server_name: got.server_name, client_id: addressed.client_id };
  return Boolean(index.value(HAS_CLIENTS_NAME, { ...names, session, project, day: ts.slice(0, 10) }));
}

/** A label given under a call's own id outranks one under another observation's, and otherwise the latest wins. */
const LABELS = `
  SELECT call, label, meant FROM labels CROSS JOIN observations USING (id)
  WHERE label IN ('right', 'wrong') ORDER BY call = seq, labels.ts`;

/** It remembers what it has read, so make a new one after lines have been ingested or grouped. */
export class CallReader {
  private readonly connections: Connections;
  private readonly labels: Map<number, Label>;
  readonly guardNotes: ReturnType<typeof queryGuardNotes>;
  private readonly rulesByTool = new Cache<Rule[]>();

  constructor(
    readonly index: Index,
    private readonly rulesByStore: Map<string, Rule[]>,
    private readonly notesByStore = new Map<string, ServerNotes>(),
  ) {
    this.connections = new Connections(index);
    this.guardNotes = queryGuardNotes(index);
    const labels = index.all<{ call: number; label: 'right' | 'wrong'; meant: string | null }>(LABELS);
    this.labels = new Map(
      labels.map(({ call, label, meant }) => [call, { label, meant: meant ?? undefined }]),
    );
  }

  notes({ store }: CallTarget): ServerNotes {
    return this.notesByStore.get(store) ?? new Map();
  }

  rules({ store, tool_name }: CallTarget): Rule[] {
    const rules = this.rulesByStore.get(store) ?? [];
    if (rules.length === 0) return rules;
    return this.rulesByTool.get(`${store}\0${tool_name}`, () =>
      rules.filter((rule) => coversTool(rule, tool_name)),
    );
  }

  contest(call: CallRow): CallContest {
    const target = this.index.target(call.target);
    const { server_name } = target;
    const contest: CallContest = this.connections.contest(target, call);
    contest.label = this.labels.get(call.seq);
    if (call.addressed_target !== null) {
      const addressed = this.index.target(call.addressed_target);
      const made = { ts: call.ts, project: call.addressed_project, session: call.addressed_session };
      const isProven = () =>
        disagreesWithHook(this.index, call, target, addressed) ||
        wrapperWasRunning(this.index, { ...addressed, ...made });
      if (addressed.server_name !== server_name && call.sources.includes('wire') && isProven())
        contest.addressed = addressed.server_name;
      const clientSide = this.connections.contest(addressed, made).rivals;
      contest.rivals = addRivals(server_name, contest.rivals, { clientSide, named: [contest.addressed] });
    }
    if (contest.label)
      contest.rivals = addRivals(server_name, contest.rivals, { named: [contest.label.meant] });

    const guarded = this.guardNotes.get(call.seq);
    if (guarded?.cause === 'sign')
      contest.rivals = addRivals(server_name, contest.rivals, { named: [guarded.meant] });

    // The record is slow to fetch, so it is read only if a rule could name another server.
    const rules = target.attribution_gap ? [] : this.rules(target);
    if (rules.some((rule) => rule.server !== server_name && (namesItsTool(rule) || call.rule_server))) {
      const servers = [server_name, ...contest.rivals.map(({ name }) => name)];
      const rule = ruleFor(queryObservedRecord(this.index, call.seq), rules, servers);
      contest.rivals = addRivals(server_name, contest.rivals, { named: [rule?.server] });
    }
    return contest;
  }
}
