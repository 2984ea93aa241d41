import type { Detector } from './detector.ts';
import { hadNoSuchTool } from './unknown-server.ts';

// The client itself stopped these, so there was nothing to deliver.
const STOPPED_BY_CLIENT = /tool_use_error|No such tool|Sibling tool call|permission|denied|\bhook\b/i;

export const undelivered: Detector = {
  see(call) {
    const { seq, imported, outcome, wrapperWasRunning, record } = call;
    // An unanswered call may still be running, and a wrapper logs a call only when it ends.
    if (!imported || ['rejected', 'cancelled', 'unanswered'].includes(outcome) || !wrapperWasRunning())
      return undefined;
    const { error_head = '', ts_inferred, unattributable, args_hash, format } = record();
    // OpenCode stores a plugin's refusal exactly as it stores a server's error.
    if (format === 'opencode' && outcome === 'error') return undefined;
    const couldHaveJoined = args_hash && !ts_inferred && !unattributable;
    return couldHaveJoined && !hadNoSuchTool(call) && !STOPPED_BY_CLIENT.test(error_head)
      ? { seqs: [seq] }
      : undefined;
  },
};
