// Finds a model's answers in what its command printed. None of that text is trusted.
import { asArray, asObject, asString, type Json, tryParseJson } from '../../base/json.ts';
import { valueAt } from '../../base/json-spans.ts';
import { JUDGE_VERDICTS, type JudgeAnswer } from '../../model/judgement.ts';
import type { Question } from './plan.ts';
import type { CallStep } from './timeline.ts';

const MAX_LISTS_TRIED = 50;

function toAnswer(entry: Json, { record, rivals }: CallStep): JudgeAnswer | undefined {
  const fields = asObject(entry);
  const verdict = JUDGE_VERDICTS.find((known) => known === asString(fields.verdict)?.trim().toLowerCase());
  // To say that a call should have gone where it went is a contradiction.
  if (!verdict || (verdict === 'wrong' && fields.meant === record.server_name)) return undefined;
  const meant = verdict === 'wrong' ? rivals.find((rival) => rival === fields.meant) : undefined;
  return { verdict, meant, why: asString(fields.why) };
}

/** The answers for the calls that were asked about. A model may think aloud, so its last list with any of them counts. */
export function parseAnswers(output: string, { prompt, calls }: Question): Map<CallStep, JudgeAnswer> {
  // Some programs print their input first, and a call's arguments could pose as an answer there.
  const promptLines = new Set(prompt.split('\n').filter((line) => line.includes('"calls"')));
  const text = output
    .split('\n')
    .filter((line) => !promptLines.has(line.trimEnd()))
    .join('\n');
  const answers = new Map<CallStep, JudgeAnswer>();
  const byId = new Map<unknown, CallStep>(calls.map((call) => [call.record.id, call]));
  for (const { index, 0: opening } of [...text.matchAll(/"calls"\s*:(?=\s*\[)/g)]
    .slice(-MAX_LISTS_TRIED)
    .reverse()) {
    const { start, end } = valueAt(text, index + opening.length);
    for (const entry of asArray(tryParseJson(text.slice(start, end)))) {
      const call = byId.get(asObject(entry).id);
      const answer = call && toAnswer(entry, call);
      if (answer) answers.set(call, answer);
    }
    if (answers.size > 0) break;
  }
  return answers;
}
