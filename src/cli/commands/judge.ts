import { Option } from 'commander';
import { groupBy } from '../../base/collections.ts';
import { UserError } from '../../base/errors.ts';
import { tryLock } from '../../base/lock.ts';
import { printable } from '../../base/printable.ts';
import { progressBar } from '../../base/progress.ts';
import { warn } from '../../base/warn.ts';
import { count, plural } from '../../base/wording.ts';
import { requestReader } from '../../capture/transcripts/conversation-requests.ts';
import { resolveStores, type Stores, storeOptions } from '../../index/stores.ts';
import { maskText } from '../../model/privacy/mask.ts';
import { askAll, type JudgeOutcome } from '../../outlets/judge/ask.ts';
import { type JudgePlan, planJudging } from '../../outlets/judge/plan.ts';
import { readServerSecrets } from '../../setup/server-secrets.ts';
import { privateFile } from '../../store/paths.ts';
import type { ServerSecrets } from '../../store/scrubbing.ts';
import { paragraph } from '../../views/terminal.ts';
import { agree } from '../confirm.ts';
import { positiveInteger } from '../define.ts';
import { print, type ReadingOptions, readingCommand, withFilters } from '../filter-options.ts';
import { HEADLESS_CLIENTS, type HeadlessClient, prepareClient } from '../headless-clients.ts';
import { lookups } from '../lookups.ts';
import { runModelCommand, shellCommand } from '../model-command.ts';
import { readFiltered } from '../read-filtered.ts';

const BYTES_PER_TOKEN = 3.5;
// A longer time would overflow the timer, which then fires at once.
const MAX_TIMEOUT_SECONDS = 86_400;

interface JudgeOptions extends ReadingOptions {
  with?: HeadlessClient;
  command?: string;
  limit?: number;
  jobs: number;
  timeout: number;
  dryRun?: boolean;
  yes?: boolean;
}

const countCalls = ({ questions }: JudgePlan) => questions.reduce((sum, { calls }) => sum + calls.length, 0);

function estimateTokens({ questions }: JudgePlan): number {
  const bytes = questions.reduce((sum, { prompt }) => sum + Buffer.byteLength(prompt), 0);
  return Number(Math.ceil(bytes / BYTES_PER_TOKEN).toPrecision(2));
}

function describePlan(plan: JudgePlan, { with: client, command, dryRun }: JudgeOptions): string {
  if (plan.conversations === 0)
    return 'There is nothing to judge: no call that could have gone to another server is waiting for an answer.\n';
  const size = `${plural(countCalls(plan), 'call')}, ${plural(plan.questions.length, 'prompt')}, about ${count(estimateTokens(plan))} tokens`;
  const recipient = client ?? (command && printable(maskText(command)));
  const lines = [
    paragraph(
      `This ${dryRun ? 'would send' : 'sends'} ${plural(plan.conversations, 'conversation')} (${size}) to ${recipient ? 'this command:' : 'your model.'}`,
    ),
    recipient && `  ${recipient}`,
    paragraph(
      `A prompt holds your requests and the calls, with secrets masked, and a digest of earlier conversations.${dryRun ? '' : ' --dry-run prints the prompts.'}`,
    ),
    plan.deferred > 0 && `--limit leaves ${plural(plan.deferred, 'older conversation')} for another run.`,
  ];
  return `${lines.filter(Boolean).join('\n')}\n`;
}

async function report(
  plan: JudgePlan,
  outcome: JudgeOutcome,
  stores: Stores,
  options: JudgeOptions,
): Promise<void> {
  const { right, wrong, unsure, failures } = outcome;
  const judged = right + wrong + unsure;
  const unjudged = countCalls(plan) - judged;
  if (options.json)
    await print(`${JSON.stringify({ conversations: plan.conversations, judged, unjudged, ...outcome })}\n`);
  else if (judged > 0) {
    const verdicts = `${count(wrong)} wrong, ${count(right)} right and ${count(unsure)} unsure`;
    await print(`The model judged ${plural(judged, 'call')}: ${verdicts}.\n`);
    if (wrong > 0)
      await print(`To see what it flagged:\n  mcp-attrib calls --verdict suspect${storeOptions(stores)}\n`);
  }
  if (unjudged === 0) return;
  process.exitCode = 2;
  for (const [message, [first, ...others]] of groupBy(failures, (failure) => failure.message)) {
    const more = others.length > 0 ? ` and ${plural(others.length, 'more prompt')}` : '';
    warn(`Conversation ${first.conversation}${more}: ${message}`);
  }
  warn(`${plural(unjudged, 'call was', 'calls were')} not judged. Run this again to ask about those alone.`);
}

async function printPrompts({ questions }: JudgePlan, { json }: JudgeOptions): Promise<void> {
  for (const [at, { conversation, prompt }] of questions.entries()) {
    const heading = `===== Prompt ${at + 1} of ${questions.length} =====`;
    await print(json ? `${JSON.stringify({ conversation, prompt })}\n` : `${heading}\n${prompt}\n`);
  }
}

async function send(plan: JudgePlan, store: string, secrets: ServerSecrets, options: JudgeOptions) {
  const command = options.with
    ? await prepareClient(options.with, store)
    : shellCommand(options.command ?? '');
  const seconds = Math.min(options.timeout, MAX_TIMEOUT_SECONDS);
  const ask = (prompt: string) => runModelCommand(command, prompt, seconds);
  const progress = progressBar();
  try {
    const settings = { store, secrets: [...secrets.values()].flat(), jobs: options.jobs, progress };
    return await askAll(plan.questions, { program: command.program, ask }, settings);
  } finally {
    progress.done();
    command.cleanUp?.();
  }
}

async function judge(stores: Stores, options: JudgeOptions): Promise<void> {
  const secrets = readServerSecrets(stores.home);
  const sources = { stores, secrets, readPrompt: lookups.readPrompt, readRequests: requestReader() };
  const progress = progressBar();
  const plan = await readFiltered(stores, options, (index, filters) =>
    planJudging(index, { ...filters, limit: options.limit }, sources, progress),
  );
  progress.done();
  const notices = options.json ? process.stderr : process.stdout;
  notices.write(describePlan(plan, options));
  if (options.dryRun) return printPrompts(plan, options);
  if (plan.conversations === 0)
    return report(plan, { right: 0, wrong: 0, unsure: 0, failures: [] }, stores, options);

  if (await agree('Send them?', options, 'Nothing was sent'))
    await report(plan, await send(plan, stores.home, secrets, options), stores, options);
  else notices.write('Nothing was sent.\n');
}

async function judgeAlone(options: JudgeOptions): Promise<void> {
  const stores = resolveStores(options.store);
  if (options.dryRun) return judge(stores, options);
  if (!options.with && !options.command?.trim())
    throw new UserError(
      'Say which model to ask: --with claude, --with codex, --with gemini or --command CMD.',
    );
  // Two runs at once would both pay for the same calls.
  const release = tryLock(privateFile(stores.home, 'judge.lock'));
  if (!release) throw new UserError(`Another judge is running on ${stores.home}. Wait for it to end.`);
  try {
    await judge(stores, options);
  } finally {
    release();
  }
}

export const command = withFilters(
  readingCommand('judge', 'have your own model find the calls that went to the wrong server', [
    'judge --with claude --since 7d',
    'judge --command "ollama run qwen3" --limit 5',
    'judge --dry-run',
  ]),
)
  .addOption(
    new Option('--with <client>', 'run this client, with no tools, servers or hooks')
      .choices(HEADLESS_CLIENTS)
      .conflicts('command'),
  )
  .option('--command <cmd>', 'any shell command that reads a prompt on stdin and prints the answer')
  .option('--limit <n>', 'only the newest n conversations that are not yet judged', positiveInteger)
  .option('--jobs <n>', 'how many prompts to run at once', positiveInteger, 4)
  .option('--timeout <seconds>', 'how long to wait for each answer', positiveInteger, 300)
  .option('--dry-run', 'print the prompts, and send nothing')
  .option('-y, --yes', 'do not ask')
  .action(judgeAlone);
