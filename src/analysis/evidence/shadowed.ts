import { resourcesIn } from '../../model/resources.ts';
import { isOversized } from '../anomalies/oversized-result.ts';
import type { Case, Signal } from '../case.ts';
import { describeFailure } from './repeats.ts';

/** If the server is known to hold the repo, folder or table, finding nothing there is an ordinary answer. */
const namesOwnResource = ({ record, serverKey, history }: Case) =>
  resourcesIn(record).some((resource) => history.workedOn(resource).includes(serverKey));

export const shadowed: Signal = (call) => {
  const { record, rivals, history } = call;
  const { named } = call.request;
  const passedOver = rivals.filter(
    ({ name, collides }) => collides && (named.includes(name) || !named.includes(record.server_name)),
  );
  if (passedOver.length === 0) return undefined;
  const oversized = isOversized(record.result_bytes);
  const trouble = oversized ? 'came back oversized' : describeFailure(call);
  if (!trouble || (!oversized && namesOwnResource(call))) return undefined;
  const reached = history.gotHits();
  const hidden = passedOver.find(({ name }) => !reached.includes(name));
  return (
    hidden && {
      kind: 'shadowed',
      verdict: 'suspect',
      meant_server: hidden.name,
      message: `It ${trouble}. The client sees one ${record.tool_name}, and in that run sent no call of it to ${hidden.name}.`,
    }
  );
};
