// What `npm start` runs: the whole product in three acts, each in a scratch home that is removed afterwards.
import { fixCollisions } from './tour/fix-collisions.mjs';
import { logCalls } from './tour/log-calls.mjs';
import { referenceWeek } from './tour/reference-week.mjs';
import { inScratchHome } from './tour/stage.mjs';

await inScratchHome('1. Log every call: the real filesystem server, twice, and the memory server', logCalls);
await inScratchHome(
  '2. Find collisions and fix them: the real GitHub and GitLab servers (listing only)',
  fixCollisions,
);
await inScratchHome('3. The reference week, replayed with stand-ins for its eight servers', referenceWeek);

console.log('\nTo try it on your own agents, see "Install" in README.md.');
