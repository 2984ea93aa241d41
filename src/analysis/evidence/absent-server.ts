import type { Signal } from '../case.ts';
import { fits } from '../schemas.ts';

/** If the user asked for that very server, it is down and the call was right. */
export const absentServer: Signal = (call) => {
  const { record, rivals, request } = call;
  if (!record.unknown_server || request.named.includes(record.server_name)) return undefined;
  const owners = rivals.filter(({ tool }) => tool);
  const owner =
    owners.find(({ name }) => request.named.includes(name)) ??
    owners.find(({ tool }) => fits(call, tool)) ??
    owners[0];
  return (
    owner && {
      kind: 'absent_server',
      verdict: 'suspect',
      meant_server: owner.name,
      message: `The client had no server named ${record.server_name}, and ${owner.name} has this tool.`,
    }
  );
};
