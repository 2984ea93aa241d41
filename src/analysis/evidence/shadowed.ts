import { listOf } from '../../base/wording.ts';
import { resourcesIn } from '../../model/resources.ts';
import { isOversized } from '../anomalies/oversized-result.ts';
import type { Case, Signal } from '../case.ts';
import type { Rival } from '../rivals.ts';
import { findUnusedExtras, fits } from '../schemas.ts';
import { describeFailure } from './repeats.ts';

/** If the server is known to hold the repo, folder or table, finding nothing there is an ordinary answer. */
const namesOwnResource = ({ record, serverKey, history }: Case) =>
  resourcesIn(record).some((resource) => history.workedOn(resource).includes(serverKey));

/** What is odd about a call that the client kept from `hidden`, in words that follow "It". */
function describeTrouble(call: Case, hidden: Rival): string | undefined {
  const { record, tool } = call;
  if (isOversized(record.result_bytes)) return 'came back oversized';
  const failure = describeFailure(call);
  if (failure) return namesOwnResource(call) ? undefined : failure;
  // A plain log may say nothing of the result. Then only the arguments can show which tool the model had in mind.
  const hasNoResult =
    record.result_bytes === undefined && (record.outcome === 'unknown' || record.outcome === 'ok');
  const extras = hasNoResult ? findUnusedExtras(call, tool, hidden.tool) : [];
  if (extras.length === 0 || !fits(call, hidden.tool)) return undefined;
  return `fits ${hidden.name}, and leaves out ${listOf(extras, 3)}, which only ${record.server_name} takes`;
}

export const shadowed: Signal = (call) => {
  const { record, rivals, assumed, request, history } = call;
  const { named } = request;
  for (const hidden of rivals) {
    if (!hidden.collides || (named.includes(record.server_name) && !named.includes(hidden.name))) continue;
    const trouble = describeTrouble(call, hidden);
    if (!trouble || history.gotHits().includes(hidden.name)) continue;
    return {
      kind: 'shadowed',
      verdict: 'suspect',
      meant_server: hidden.name,
      message: `It ${trouble}. The client ${assumed ? 'may see' : 'sees'} only one ${record.tool_name}, and in that run sent no call of it to ${hidden.name}.`,
    };
  }
  return undefined;
};
