import { isFailure, isSuccess } from '../../model/call.ts';
import { type Detector, extendRun, MINUTE_MS, type Run } from './detector.ts';
import { hadNoSuchTool } from './unknown-server.ts';

const FAILURES = 5;

export const errorBurst: Detector<Run> = {
  forgetAfterMs: 60 * MINUTE_MS,
  see(call, memory) {
    const { seq, contest, server, outcome } = call;
    // The server never saw such a call, so it says nothing of the server's health.
    if (hadNoSuchTool(call)) return undefined;
    const slot = memory(contest.host, server);
    if (isFailure(outcome)) return extendRun(slot, [], seq, FAILURES);
    if (isSuccess(outcome)) slot.state = undefined;
    return undefined;
  },
};
