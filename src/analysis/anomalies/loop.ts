import { type Detector, extendRun, MINUTE_MS, type Run } from './detector.ts';

const REPEATS = 5;
// Such a tool is there to be called until its answer changes.
const POLLS = /(?:^|[_.-])(?:wait|await|poll|watch|sleep)(?:$|[_.A-Z-])/;

export const loop: Detector<Run> = {
  forgetAfterMs: 10 * MINUTE_MS,
  see({ seq, contest, route, tool, argsHash, resultHash }, memory) {
    // A call whose result is unknown is like no other. Any other call of the client breaks a run.
    const like = argsHash && resultHash ? [route, resultHash, argsHash] : [-seq];
    const found = extendRun(memory(contest.host), like, seq, REPEATS);
    return found && !POLLS.test(tool) ? found : undefined;
  },
};
