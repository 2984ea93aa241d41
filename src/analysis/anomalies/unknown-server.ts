// Calls that the client answered itself, saying that it has no such tool.
import type { Detector, Sighting } from './detector.ts';

/** A transcript can only suspect that a server was absent. A wrapper that was running proves that it was there. */
function whatWasMissing({ notable, record, wrapperWasRunning }: Sighting): 'server' | 'tool' | undefined {
  if (!notable) return undefined;
  const { unknown_server, unknown_tool } = record();
  if (unknown_server && !wrapperWasRunning()) return 'server';
  return unknown_server || unknown_tool ? 'tool' : undefined;
}

export const hadNoSuchTool = (call: Sighting) => call.imported && whatWasMissing(call) !== undefined;

export const unknownServer: Detector = {
  see: (call) => (whatWasMissing(call) === 'server' ? { seqs: [call.seq] } : undefined),
};

export const unknownTool: Detector = {
  see: (call) => (whatWasMissing(call) === 'tool' ? { seqs: [call.seq] } : undefined),
};
