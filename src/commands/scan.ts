import { defineCommand } from './define.ts';

export const command = defineCommand('scan', 'not built yet', []).action(() => {
  throw new Error('scan is not built yet');
});
