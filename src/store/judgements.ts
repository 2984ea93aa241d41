import { groupBy } from '../base/collections.ts';
import { tryParseJson } from '../base/json.ts';
import type { Privacy } from '../model/args.ts';
import { type Judgement, parseJudgement } from '../model/judgement.ts';
import { cutText } from '../model/privacy/cut.ts';
import { repeatUntilStable, withinWindow } from '../model/privacy/mask.ts';
import { summarizeProse } from '../model/privacy/prose.ts';
import { appendOnce } from './append.ts';
import { dailyFile } from './paths.ts';

const MAX_REASON_LENGTH = 300;

type ReasonPrivacy = Pick<Privacy, 'args' | 'secrets'>;

/** A reason quotes requests and arguments, so it is stored as prose is, and not at all under `--args keys`. */
function summarizeReason(why: string | undefined, { args, secrets }: ReasonPrivacy): string | undefined {
  if (!why || args === 'keys') return undefined;
  const mask = (text: string) => withinWindow(text, (part) => summarizeProse(part, secrets));
  return repeatUntilStable(why, (text) => cutText(mask(text).replace(/\s+/g, ' ').trim(), MAX_REASON_LENGTH));
}

/** An answer is filed under the day on which its call was `made`, so that `prune` removes the two together. */
export function appendJudgements(
  store: string,
  answers: (Omit<Judgement, 'v' | 'ts' | 'by'> & { made: string })[],
  privacy: ReasonPrivacy,
): void {
  const ts = new Date().toISOString();
  for (const [file, sameDay] of groupBy(answers, ({ made }) => dailyFile(store, 'judgements', made))) {
    const facts = sameDay.map(
      ({ id, program, verdict, meant, why }): Judgement => ({
        v: 1,
        ts,
        id,
        by: 'model',
        program,
        verdict,
        meant,
        why: summarizeReason(why, privacy),
      }),
    );
    appendOnce(file, facts.map((fact) => `${JSON.stringify(fact)}\n`).join(''));
  }
}

/** Applies today's masking to a line of `judgements/`. A half-written one loses everything from its reason on. */
export function scrubJudgementLine(line: string, privacy: ReasonPrivacy): string {
  const fact = parseJudgement(tryParseJson(line.trim()));
  if (!fact) return line.split('"why"')[0] ?? '';
  const why = summarizeReason(fact.why, privacy);
  return why === fact.why ? line : JSON.stringify({ ...fact, why });
}
