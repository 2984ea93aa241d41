import { defineCommand } from './define.ts';

export const command = defineCommand('export', 'not built yet', []).action(() => {
  throw new Error('export is not built yet');
});
