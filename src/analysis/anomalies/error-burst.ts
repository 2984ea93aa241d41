import { isFailure, isSuccess } from '../../record/call.ts';
import { type Detector, extendRun, MINUTE_MS, type Run } from './detector.ts';

const FAILURES = 5;

export const errorBurst: Detector<Run> = {
  forgetAfterMs: 60 * MINUTE_MS,
  see({ seq, contest, server, outcome }, memory) {
    const slot = memory(contest.host, server);
    if (isFailure(outcome)) return extendRun(slot, [], seq, FAILURES);
    if (isSuccess(outcome)) slot.state = undefined;
    return undefined;
  },
};
