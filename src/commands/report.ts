import { defineCommand } from './define.ts';

export const command = defineCommand('report', 'not built yet', []).action(() => {
  throw new Error('report is not built yet');
});
