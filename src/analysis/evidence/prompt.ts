import type { Signal } from '../case.ts';

export const prompt: Signal = ({ record, rivals, prompted }) => {
  const named = prompted.includes(record.server_name)
    ? undefined
    : rivals.find(({ name }) => prompted.includes(name));
  return (
    named && {
      kind: 'prompt',
      verdict: 'suspect',
      meant_server: named.name,
      message: `The user's request names ${named.name}, and not ${record.server_name}.`,
    }
  );
};
