import type { Evidence, Verdict } from '../model/verdict.ts';
import type { Case, Signal } from './case.ts';
import { fitsRival } from './evidence/fits-rival.ts';
import { foreignResource } from './evidence/foreign-resource.ts';
import { judge } from './evidence/judge.ts';
import { label } from './evidence/label.ts';
import { misdelivered } from './evidence/misdelivered.ts';
import { notOffered } from './evidence/not-offered.ts';
import { prompt } from './evidence/prompt.ts';
import { redoneElsewhere } from './evidence/redone-elsewhere.ts';
import { rule } from './evidence/rule.ts';
import { shadowed } from './evidence/shadowed.ts';

/** What the user said, which outranks all that is inferred. */
const stated: Signal[] = [label, rule];

/** Among equal verdicts, the earlier signal names the intended server. */
const inferred: Signal[] = [
  judge,
  misdelivered,
  notOffered,
  fitsRival,
  prompt,
  redoneElsewhere,
  foreignResource,
  shadowed,
];

interface DecidedVerdict {
  verdict: Verdict;
  meant_server?: string;
  /** The deciding evidence comes first. */
  evidence: Evidence[];
}

export function decideVerdict(call: Case): DecidedVerdict {
  const gather = (signals: Signal[]) => signals.flatMap((signal) => signal(call) ?? []);
  const wrongFirst = (a: Evidence, b: Evidence) =>
    Number(b.verdict === 'wrong') - Number(a.verdict === 'wrong');
  const evidence = [...gather(stated), ...gather(inferred).sort(wrongFirst)];
  // A model's word in a call's favour clears the signs against it, but only the user can call it right.
  const isCleared = evidence[0]?.kind === 'judge' && evidence[0].verdict === 'right';
  const verdict = isCleared ? 'undecided' : (evidence[0]?.verdict ?? 'undecided');
  if (verdict === 'right' || verdict === 'undecided') return { verdict, evidence };
  const onlyRival = call.rivals.length === 1 ? call.rivals[0]?.name : undefined;
  return {
    verdict,
    evidence,
    meant_server: evidence.find((item) => item.meant_server)?.meant_server ?? onlyRival,
  };
}
