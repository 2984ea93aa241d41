import { defineCommand } from './define.ts';

export const command = defineCommand('login', 'not built yet', []).action(() => {
  throw new Error('login is not built yet');
});
