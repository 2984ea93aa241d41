import { defineCommand } from './define.ts';

export const command = defineCommand('import', 'not built yet', []).action(() => {
  throw new Error('import is not built yet');
});
