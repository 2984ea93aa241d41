import { defineCommand } from './define.ts';

export const command = defineCommand('uninstall', 'not built yet', []).action(() => {
  throw new Error('uninstall is not built yet');
});
