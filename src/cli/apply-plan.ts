import type { Command } from 'commander';
import { UserError } from '../base/errors.ts';
import { plural } from '../base/wording.ts';
import { changedServers, type Plan } from '../setup/install/plan.ts';
import { checkReplaceable } from '../setup/install/write.ts';
import { renderPlan } from '../views/config-changes.ts';
import { confirm } from './confirm.ts';

export interface ConsentOptions {
  dryRun?: boolean;
  yes?: boolean;
}

export const withConsentOptions = (command: Command) =>
  command.option('--dry-run', 'only show the change').option('-y, --yes', 'do not ask');

export const serversChanged = (plan: Plan) => plural(changedServers(plan).length, 'server');

/** Shows the plan. It is `agreed` once the user says yes and every file can still be replaced. */
export async function agreeTo(
  plan: Plan,
  skippedTitle: string,
  { dryRun, yes }: ConsentOptions,
): Promise<'agreed' | 'declined' | 'no-change' | 'dry-run'> {
  const stop = <Outcome>(message: string, outcome: Outcome) => {
    console.log(message);
    return outcome;
  };
  for (const part of renderPlan(plan, skippedTitle)) console.log(`${part}\n`);
  if (dryRun && plan.changes.length + plan.skipped.length > 0)
    return stop('Dry run: nothing was changed.', 'dry-run');
  if (plan.changes.length === 0) return stop('Nothing to change.', dryRun ? 'dry-run' : 'no-change');
  const answer = yes || (await confirm(`Change ${plural(plan.changes.length, 'file')}?`));
  if (answer === undefined)
    throw new UserError('nothing was changed, since there was no answer. In a script, pass --yes.');
  if (!answer) return stop('Nothing was changed.', 'declined');
  for (const { document } of plan.changes) checkReplaceable(document);
  return 'agreed';
}
