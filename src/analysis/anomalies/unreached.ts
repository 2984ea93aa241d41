// Calls that the model made and that never reached a server.
import type { Detector, ScannedCall } from './detector.ts';

// The client itself stopped these, so there was nothing to deliver.
const STOPPED_BY_CLIENT = /tool_use_error|No such tool|Sibling tool call|permission|denied|\bhook\b/i;

export const wasUnknownToClient = ({ on_wire, unknown }: ScannedCall) => !on_wire && unknown !== null;

/** A transcript can only suspect that a server was absent. A wrapper that was running proves that it was there. */
const lackedServer = ({ unknown, wrapperWasRunning }: ScannedCall) =>
  unknown === 'server' && !wrapperWasRunning();

export const unknownServer: Detector = {
  see: (call) => (lackedServer(call) ? { seqs: [call.seq] } : undefined),
};

export const unknownTool: Detector = {
  see: (call) => (call.unknown && !lackedServer(call) ? { seqs: [call.seq] } : undefined),
};

export const undelivered: Detector = {
  see({ seq, on_wire, unknown, outcome, wrapperWasRunning, record }) {
    // An unanswered call may still be running, and a wrapper logs a call only when it ends.
    if (on_wire || unknown || ['rejected', 'blocked', 'cancelled', 'unanswered'].includes(outcome))
      return undefined;
    if (!wrapperWasRunning()) return undefined;
    const { error_head = '', ts_inferred, unattributable, args_hash, format } = record();
    // OpenCode stores a plugin's refusal exactly as it stores a server's error.
    if (format === 'opencode' && outcome === 'error') return undefined;
    const couldHaveMatched = args_hash && !ts_inferred && !unattributable;
    return couldHaveMatched && !STOPPED_BY_CLIENT.test(error_head) ? { seqs: [seq] } : undefined;
  },
};
