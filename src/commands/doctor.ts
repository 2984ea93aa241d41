import { defineCommand } from './define.ts';

export const command = defineCommand('doctor', 'not built yet', []).action(() => {
  throw new Error('doctor is not built yet');
});
