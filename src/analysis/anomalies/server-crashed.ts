import type { Session } from '../../model/session.ts';
import type { Detector } from './detector.ts';

// Some clients end their servers by signal when they exit. A shell or launcher reports that as 128 plus its number.
const ASKED_TO_END = new Set<unknown>(['SIGHUP', 129, 'SIGINT', 130, 'SIGTERM', 143]);

export const serverCrashed: Detector = {
  see: ({ seq, outcome, imported }) =>
    outcome === 'unanswered' && !imported ? { seqs: [seq], detail: 'it left calls unanswered' } : undefined,
};

/** How a session's server died unasked. One that left calls open is found through those calls. */
export function crashOf({ end_reason, open_calls, exit_code, exit_signal }: Session): string | undefined {
  if (end_reason === 'start_failed') return 'it did not start';
  if (end_reason !== 'server_exited' || open_calls || ASKED_TO_END.has(exit_signal ?? exit_code))
    return undefined;
  return exit_signal ? `it was killed by ${exit_signal}` : `it exited with code ${exit_code}`;
}
