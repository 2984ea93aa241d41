import type { Detector } from './detector.ts';

export const unknownServer: Detector = {
  see: ({ seq, notable, record }) => (notable && record().unknown_server ? { seqs: [seq] } : undefined),
};
