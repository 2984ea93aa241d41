import type { Signal } from '../case.ts';
import { resourcesIn } from '../resources.ts';
import { fruitless } from './fruitless.ts';

export const foreignResource: Signal = ({ record, identity, rivals, prompted, history }) => {
  const trouble = fruitless(record);
  for (const resource of trouble ? resourcesIn(record.args_summary) : []) {
    const workedOn = history.workedOn(resource);
    const owner = workedOn.includes(identity)
      ? undefined
      : rivals.find((rival) => workedOn.includes(rival.identity));
    // A request that names both servers is looking for it on each.
    if (!owner || (prompted.includes(record.server_name) && prompted.includes(owner.name))) continue;
    return {
      kind: 'foreign_resource',
      verdict: 'suspect',
      meant_server: owner.name,
      message: `It ${trouble}, and the ${resource} has only ever worked on ${owner.name}.`,
    };
  }
  return undefined;
};
