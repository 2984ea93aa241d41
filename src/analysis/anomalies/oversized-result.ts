import { BYTES_PER_TOKEN } from '../../model/catalog.ts';
import type { Detector } from './detector.ts';

const TOKENS = 25_000;

export const isOversized = (bytes: number | null | undefined) => (bytes ?? 0) >= TOKENS * BYTES_PER_TOKEN;

export const oversizedResult: Detector = {
  see: ({ seq, result_bytes }) => (isOversized(result_bytes) ? { seqs: [seq] } : undefined),
};
