import { isFailure } from '../../model/call.ts';
import type { Signal } from '../case.ts';
import { fits } from '../schemas.ts';

export const notOffered: Signal = (call) => {
  const { record, unlisted, rivals } = call;
  // Where the source records no results, a call of a tool that the server lacks is taken to have failed.
  if (!unlisted || !(isFailure(record.outcome) || record.outcome === 'unknown')) return undefined;
  const owner = rivals.find(({ tool }) => fits(call, tool));
  return (
    owner && {
      kind: 'not_offered',
      verdict: 'wrong',
      meant_server: owner.name,
      message: `${record.server_name} does not list ${record.tool_name}. ${owner.name} does, and the arguments fit it.`,
    }
  );
};
