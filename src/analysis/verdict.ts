import type { Evidence, Verdict } from '../model/verdict.ts';
import type { Case, Signal } from './case.ts';
import { absentServer } from './evidence/absent-server.ts';
import { answer } from './evidence/answer.ts';
import { fitsRival } from './evidence/fits-rival.ts';
import { foreignResource } from './evidence/foreign-resource.ts';
import { judge } from './evidence/judge.ts';
import { label } from './evidence/label.ts';
import { misdelivered } from './evidence/misdelivered.ts';
import { notOffered } from './evidence/not-offered.ts';
import { redoneElsewhere } from './evidence/redone-elsewhere.ts';
import { rule } from './evidence/rule.ts';
import { shadowed } from './evidence/shadowed.ts';
import { sign } from './evidence/sign.ts';

/** What the user said, which outranks all that is inferred. */
const stated: Signal[] = [label, answer, rule];

/** Among equal verdicts, the earlier signal names the intended server. */
const inferred: Signal[] = [
  judge,
  misdelivered,
  notOffered,
  fitsRival,
  sign,
  absentServer,
  redoneElsewhere,
  foreignResource,
  shadowed,
];

/** Proof comes first, then the judge either way, then signs against the call, and last a sign in its favour. */
function rank({ kind, verdict }: Evidence): number {
  if (verdict === 'wrong') return 0;
  if (kind === 'judge') return 1;
  return verdict === 'suspect' ? 2 : 3;
}

export interface DecidedVerdict {
  verdict: Verdict;
  meant_server?: string;
  /** The deciding evidence comes first. */
  evidence: Evidence[];
}

export function decideVerdict(call: Case): DecidedVerdict {
  const gather = (signals: Signal[]) => signals.flatMap((signal) => signal(call) ?? []);
  const fromUser = gather(stated);
  const evidence = [...fromUser, ...gather(inferred).sort((a, b) => rank(a) - rank(b))];
  // Only the user can call a call right. Other evidence in its favour leaves it undecided, and likely right.
  const isCleared = fromUser.length === 0 && evidence[0]?.verdict === 'right';
  const verdict = isCleared ? 'undecided' : (evidence[0]?.verdict ?? 'undecided');
  if (verdict === 'right' || verdict === 'undecided') return { verdict, evidence };
  const onlyRival = call.rivals.length === 1 ? call.rivals[0]?.name : undefined;
  return {
    verdict,
    evidence,
    meant_server: evidence.find((item) => item.meant_server)?.meant_server ?? onlyRival,
  };
}
