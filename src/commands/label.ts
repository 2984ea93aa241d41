import { defineCommand } from './define.ts';

export const command = defineCommand('label', 'not built yet', []).action(() => {
  throw new Error('label is not built yet');
});
