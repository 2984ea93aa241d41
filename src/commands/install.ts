import { defineCommand } from './define.ts';

export const command = defineCommand('install', 'not built yet', []).action(() => {
  throw new Error('install is not built yet');
});
