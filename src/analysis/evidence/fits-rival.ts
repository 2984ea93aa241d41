import { isFailure } from '../../model/call.ts';
import type { Signal } from '../case.ts';
import { findFaults, fits } from '../schemas.ts';

export const fitsRival: Signal = (call) => {
  const { record, tool, rivals } = call;
  // Equal schemas are one object, and cannot tell two servers apart.
  const distinct = rivals.filter(
    (rival) => rival.tool?.inputSchema && rival.tool.inputSchema !== tool?.inputSchema,
  );
  const fault = distinct.length > 0 ? findFaults(call, tool)?.[0] : undefined;
  const fitting = fault && distinct.find((rival) => fits(call, rival.tool));
  if (!fitting) return undefined;
  return {
    kind: 'fits_rival',
    verdict: isFailure(record.outcome) ? 'wrong' : 'suspect',
    meant_server: fitting.name,
    message: `The arguments break the schema of ${record.server_name} (${fault}) and fit that of ${fitting.name}.`,
  };
};
