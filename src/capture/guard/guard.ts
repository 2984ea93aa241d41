// The one guard that wrappers, hooks and the library share. It finds the facts about a call, lets decision.ts
// decide, and remembers what came of it.
import type { GuardNote } from '../../model/call.ts';
import { isProvenRead } from '../../model/reads.ts';
import { isWriteWith } from '../../model/writes.ts';
import { type GuardMode, readGuardMode } from '../../store/settings.ts';
import { syncInBackground } from '../indexer.ts';
import type { GuardedCall, GuardFields } from './call.ts';
import {
  type CollidingCall,
  decide,
  describeQuestion,
  describeRefusal,
  describeUnapproved,
  findObjections,
  type Objection,
} from './decision.ts';
import { LiveRules } from './live-rules.ts';
import { CallMemory } from './memory.ts';
import { readSignAgainst } from './sign.ts';

const RECHECK_MS = 10;

export interface Decision {
  action: 'pass' | 'ask' | 'refuse';
  /** The question for the user, or the refusal for the model. Empty for `pass`. */
  message: string;
  /** The refusal as it may be stored. A sign can quote the arguments, so its words are left out. */
  logged?: string;
  fields: GuardFields;
  objections: Objection[];
}

/** `nobody` means that the question reached no person, as in a headless run, and `none` that no answer came. */
export type Answer = 'approved' | 'declined' | 'nobody' | 'none';

const noteOf = (result: GuardNote['result'], objections: Objection[]): GuardNote => ({
  cause: (objections[0] as Objection).cause,
  result,
  meant: objections.find(({ meant }) => meant)?.meant,
});

type Examined = Pick<Decision, 'fields' | 'objections'>;

function refuse({ server }: GuardedCall, found: Examined, describe: typeof describeRefusal): Decision {
  const unquoted = found.objections.map((objection) =>
    objection.cause === 'sign' ? { ...objection, reason: 'A sign spoke against it.' } : objection,
  );
  return {
    ...found,
    action: 'refuse',
    message: describe(server, found.objections),
    logged: describe(server, unquoted),
  };
}

export class Guard {
  private readonly rules: LiveRules;
  private mode: GuardMode = 'off';
  private checkedAt = Number.NEGATIVE_INFINITY;

  /** `blocks` is `--on-collision block`. */
  constructor(
    private readonly store: string,
    private readonly blocks = false,
  ) {
    this.rules = new LiveRules(store);
    // Reading the rules at once keeps a copy of them, even if no call comes before the next edit.
    this.refresh();
  }

  /** Whether it stops collisions, and breaches of rules that have no action. */
  get isStrict(): boolean {
    this.refresh();
    return this.blocks || this.mode === 'ask';
  }

  /** Whether it could stop any call at this moment. */
  get mayStop(): boolean {
    return this.isStrict || this.rules.hasActions;
  }

  /** Call this when the log has gained something that a habit may rest on. */
  refreshHabits(): void {
    if (this.mode === 'ask') syncInBackground(this.store);
  }

  /** For a call that is only logged. */
  matchRules(call: GuardedCall): GuardFields {
    this.refresh();
    return this.rules.check(call).fields;
  }

  /** For a hook, which sees a call first. What it decides is handed over, so that a wrapper does not ask again. */
  decideInHook(call: GuardedCall): Decision {
    const decision = this.decide(call, this.examine(call));
    const { action, fields, objections } = decision;
    if (objections.length === 0 && !this.watchesSigns(call)) return decision;
    const memory = new CallMemory(this.store, call);
    if (action === 'refuse') memory.withdrawHandover();
    else {
      // Only a hook knows the request, so its word on signs stands even where it found none.
      const causes = [...objections.map(({ cause }) => cause), 'sign' as const];
      const approvals = action === 'ask' ? objections.map((objection) => memory.approvalKey(objection)) : [];
      memory.handOver({ note: fields.guard, causes, approvals });
    }
    return decision;
  }

  /** For the hook after a call. A call that ran after a question was approved. */
  noteRan(call: GuardedCall): GuardFields {
    this.refreshHabits();
    return { ...this.matchRules(call), guard: this.mayStop ? this.takeOver(call)?.note : undefined };
  }

  /** For a wrapper or the library, which alone see collisions. */
  decideOnWire(call: GuardedCall, collision?: CollidingCall): Decision {
    const { fields, objections } = this.examine(call, collision);
    const fromHook = objections.length > 0 || this.watchesSigns(call) ? this.takeOver(call) : undefined;
    const left = objections.filter(
      ({ cause, action }) => action === 'block' || !fromHook?.causes.includes(cause),
    );
    return this.decide(call, { fields: { ...fields, guard: fromHook?.note }, objections: left });
  }

  /** What becomes of a call that a wrapper or the library has put to the user. */
  settle(call: GuardedCall, question: Decision, answer: Answer): Decision {
    if (answer === 'nobody') return this.decide({ ...call, canAsk: false }, question);
    const { objections } = question;
    const fields = { ...question.fields, guard: noteOf(answer === 'none' ? 'refused' : answer, objections) };
    if (answer !== 'approved') return refuse(call, { fields, objections }, describeUnapproved);
    const memory = new CallMemory(this.store, call);
    memory.approve(objections.map((objection) => memory.approvalKey(objection)));
    return { action: 'pass', message: '', fields, objections };
  }

  /** The rules and the setting take effect without a restart. */
  private refresh(): void {
    if (Math.abs(Date.now() - this.checkedAt) < RECHECK_MS) return;
    this.rules.reload();
    this.mode = readGuardMode(this.store);
    this.checkedAt = Date.now();
  }

  private watchesSigns({ tool, args }: GuardedCall): boolean {
    return this.mode === 'ask' && isWriteWith(tool, args);
  }

  private examine(call: GuardedCall, collision?: CollidingCall): Examined {
    this.refresh();
    const { fields, protections, broken, isConfirmed } = this.rules.check(call);
    const asks = this.mode === 'ask' && !isProvenRead(call.tool, call.args);
    const defaultAction = this.blocks ? 'block' : asks ? 'ask' : undefined;
    // A rule that says where the call belongs outranks any sign.
    const sign =
      this.watchesSigns(call) && !broken && !isConfirmed ? readSignAgainst(this.store, call) : undefined;
    return { fields, objections: findObjections({ protections, broken, collision, sign }, defaultAction) };
  }

  private decide(call: GuardedCall, found: Examined): Decision {
    if (found.objections.length === 0) return { ...found, action: 'pass', message: '' };
    const memory = new CallMemory(this.store, call);
    const { result, objections } = decide(found.objections, {
      canAsk: call.canAsk,
      isApproved: (objection) => memory.isApproved(objection),
      wasRefused: () => memory.wasRefused(),
    });
    const fields = { ...found.fields, guard: noteOf(result, objections) };
    if (result === 'asked')
      return { action: 'ask', message: describeQuestion(call.server, objections), fields, objections };
    if (result !== 'refused') return { action: 'pass', message: '', fields, objections };
    if (fields.guard.cause === 'sign') memory.noteRefused();
    return refuse(call, { fields, objections }, describeRefusal);
  }

  /** The call has got past the hook, so any question that the hook asked was approved. */
  private takeOver(call: GuardedCall) {
    const memory = new CallMemory(this.store, call);
    const handover = memory.takeHandover();
    if (handover?.note?.result !== 'asked') return handover;
    memory.approve(handover.approvals);
    return { ...handover, note: { ...handover.note, result: 'approved' as const } };
  }
}
