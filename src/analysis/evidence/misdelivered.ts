import type { Signal } from '../case.ts';

export const misdelivered: Signal = ({ record, addressed }) =>
  addressed === undefined
    ? undefined
    : {
        kind: 'misdelivered',
        verdict: 'wrong',
        meant_server: addressed,
        message: `The model addressed ${addressed}, but the client delivered the call to ${record.server_name}.`,
      };
