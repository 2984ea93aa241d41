import { distinct } from '../base/collections.ts';
import { listOf, plural } from '../base/wording.ts';
import { changedHooks, changedServers, type Plan } from '../setup/install/plan.ts';
import { checkWritable } from '../setup/install/write.ts';
import { renderPlan } from '../views/config-changes.ts';
import { agree, type ConsentOptions } from './confirm.ts';

/** Says what a plan did, such as "Wrapped 2 servers. Added the hook to Codex." */
export function describeChanges(plan: Plan, toServers: string, toHooks: string): string {
  const servers = changedServers(plan).length;
  const clients = distinct(changedHooks(plan).map(({ title }) => title));
  return [
    ...(servers > 0 ? [`${toServers} ${plural(servers, 'server')}.`] : []),
    ...(clients.length > 0 ? [`${toHooks} ${listOf(clients, clients.length)}.`] : []),
  ].join(' ');
}

/** Shows the plan. It is `agreed` once the user says yes and every file can still be replaced. */
export async function agreeTo(
  plan: Plan,
  skippedTitle: string,
  { dryRun, yes }: ConsentOptions,
  noChange = 'Nothing to change.',
): Promise<'agreed' | 'declined' | 'no-change' | 'dry-run'> {
  const stop = <Outcome>(message: string, outcome: Outcome) => {
    console.log(message);
    return outcome;
  };
  for (const part of renderPlan(plan, skippedTitle)) console.log(`${part}\n`);
  if (dryRun && plan.changes.length + plan.skipped.length > 0)
    return stop('Dry run: nothing was changed.', 'dry-run');
  if (plan.changes.length === 0) return stop(noChange, dryRun ? 'dry-run' : 'no-change');
  if (!(await agree(`Change ${plural(plan.changes.length, 'file')}?`, { yes }, 'Nothing was changed')))
    return stop('Nothing was changed.', 'declined');
  for (const change of plan.changes) checkWritable(change);
  return 'agreed';
}
