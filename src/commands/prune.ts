import { defineCommand } from './define.ts';

export const command = defineCommand('prune', 'not built yet', []).action(() => {
  throw new Error('prune is not built yet');
});
