import { defineCommand } from './define.ts';

export const command = defineCommand('dashboard', 'not built yet', []).action(() => {
  throw new Error('dashboard is not built yet');
});
