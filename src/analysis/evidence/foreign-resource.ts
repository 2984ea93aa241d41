import { namedIn, resourcesIn } from '../../model/resources.ts';
import type { Signal } from '../case.ts';
import { askedOnPurpose, describeFailure } from './repeats.ts';

const OUT_OF_REACH = /denied|not allowed|not permitted|forbidden|outside/i;

export const foreignResource: Signal = (call) => {
  const { record, serverKey, rivals, history } = call;
  const trouble = describeFailure(call);
  if (!trouble) return undefined;
  // A missing file says nothing about its folder, but a refused one does.
  const findResources = OUT_OF_REACH.test(record.error_head ?? '') ? resourcesIn : namedIn;
  for (const resource of findResources(record)) {
    const workedOn = history.workedOn(resource);
    if (workedOn.includes(serverKey)) continue;
    const owner = rivals.find((rival) => workedOn.includes(rival.key));
    if (!owner || askedOnPurpose(call, owner)) continue;
    return {
      kind: 'foreign_resource',
      verdict: 'suspect',
      meant_server: owner.name,
      message: `It ${trouble}, and the ${resource} has only ever worked on ${owner.name}.`,
    };
  }
  return undefined;
};
