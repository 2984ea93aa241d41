import { defineCommand } from './define.ts';

export const command = defineCommand('calls', 'not built yet', []).action(() => {
  throw new Error('calls is not built yet');
});
