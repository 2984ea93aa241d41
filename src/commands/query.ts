import { defineCommand } from './define.ts';

export const command = defineCommand('query', 'not built yet', []).action(() => {
  throw new Error('query is not built yet');
});
