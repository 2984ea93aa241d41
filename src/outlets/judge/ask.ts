// Puts the questions to the model, a few at once, and saves each answer as it comes, so that a stopped run resumes.
import { errorMessage } from '../../base/errors.ts';
import type { Progress } from '../../base/progress.ts';
import { plural } from '../../base/wording.ts';
import type { JudgeAnswer } from '../../model/judgement.ts';
import { appendJudgements } from '../../store/judgements.ts';
import { readArgsMode } from '../../store/settings.ts';
import { parseAnswers } from './answer.ts';
import type { Question } from './plan.ts';

/** A model that is signed out or gives nonsense fails every time, and each try may cost money. */
const MAX_FAILURES_IN_A_ROW = 5;

export interface Model {
  /** The name of the program that reaches it. */
  program: string;
  /** Resolves to what it printed, or rejects with what went wrong. */
  ask(prompt: string): Promise<string>;
}

export interface JudgeOutcome extends Record<JudgeAnswer['verdict'], number> {
  failures: { conversation: string; message: string }[];
}

interface AskOptions {
  store: string;
  secrets: readonly string[];
  jobs: number;
  progress: Progress;
}

export async function askAll(
  questions: Question[],
  model: Model,
  options: AskOptions,
): Promise<JudgeOutcome> {
  const { store, secrets, jobs, progress } = options;
  const outcome: JudgeOutcome = { right: 0, wrong: 0, unsure: 0, failures: [] };
  let failuresInARow = 0;
  let done = 0;

  async function askOne(question: Question): Promise<void> {
    const output = await model.ask(question.prompt);
    const answers = parseAnswers(output, question);
    if (answers.size === 0) throw new Error(`${model.program} printed no answer for any of its calls.`);
    const facts = [...answers].map(([{ record, ts }, answer]) => ({
      ...answer,
      id: record.id,
      made: ts,
      program: model.program,
    }));
    appendJudgements(store, facts, { args: readArgsMode(store), secrets });
    for (const { verdict } of facts) outcome[verdict]++;
    failuresInARow = 0;
    const missing = question.calls.length - answers.size;
    const message = `${model.program} gave no usable answer for ${plural(missing, 'call')}.`;
    if (missing > 0) outcome.failures.push({ conversation: question.conversation, message });
  }

  const waiting = questions.values();
  async function work(): Promise<void> {
    for (const question of waiting) {
      if (failuresInARow >= MAX_FAILURES_IN_A_ROW) return;
      await askOne(question).catch((error) => {
        failuresInARow++;
        outcome.failures.push({ conversation: question.conversation, message: errorMessage(error) });
      });
      progress.update(
        `Judging (${++done} of ${plural(questions.length, 'prompt')})`,
        done / questions.length,
      );
    }
  }

  progress.update('Judging', 0);
  await Promise.all(Array.from({ length: Math.min(jobs, questions.length) }, work));
  return outcome;
}
