import type { Session } from '../../record/session.ts';
import type { Detector } from './detector.ts';

export const serverCrashed: Detector = {
  see: ({ seq, outcome, imported }) =>
    outcome === 'unanswered' && !imported ? { seqs: [seq], detail: 'it left calls unanswered' } : undefined,
};

/** How a session's server died unasked. One that left calls open is found through those calls. */
export function crashOf({ end_reason, open_calls, exit_code, exit_signal }: Session): string | undefined {
  if (end_reason === 'start_failed') return 'it did not start';
  if (end_reason !== 'server_exited' || open_calls) return undefined;
  return exit_signal ? `it was killed by ${exit_signal}` : `it exited with code ${exit_code}`;
}
