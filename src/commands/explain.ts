import { defineCommand } from './define.ts';

export const command = defineCommand('explain', 'not built yet', []).action(() => {
  throw new Error('explain is not built yet');
});
