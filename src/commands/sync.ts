import { defineCommand } from './define.ts';

export const command = defineCommand('sync', 'not built yet', []).action(() => {
  throw new Error('sync is not built yet');
});
