import { type Detector, extendRun, MINUTE_MS, type Run } from './detector.ts';

const REPEATS = 5;

export const loop: Detector<Run> = {
  forgetAfterMs: 10 * MINUTE_MS,
  see({ seq, contest, server, tool, argsHash, resultHash }, memory) {
    // A call whose result is unknown is like no other. Any other call of the client breaks a run.
    const like = argsHash && resultHash ? `${resultHash}${argsHash}${server} ${tool}` : `${seq}`;
    return extendRun(memory, contest.host, like, seq, REPEATS);
  },
};
