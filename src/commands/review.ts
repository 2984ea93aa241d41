import { defineCommand } from './define.ts';

export const command = defineCommand('review', 'not built yet', []).action(() => {
  throw new Error('review is not built yet');
});
