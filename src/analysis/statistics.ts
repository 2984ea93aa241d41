const Z_95 = 1.959964;

export interface Estimate {
  rate: number;
  low: number;
  high: number;
  sample: number;
}

/**
 * Wilson's 95% interval, which stays honest for small samples and for rates near zero. Answers of unequal
 * weight tell as much as a smaller number of equal ones, which is `effectiveSize`.
 */
export function estimateRate(hits: number, sample: number, effectiveSize = sample): Estimate | null {
  if (sample === 0) return null;
  const rate = hits / sample;
  const correction = Z_95 ** 2 / effectiveSize;
  const centre = (rate + correction / 2) / (1 + correction);
  const margin = (Z_95 * Math.sqrt((rate * (1 - rate) + correction / 4) / effectiveSize)) / (1 + correction);
  return { rate, low: hits === 0 ? 0 : centre - margin, high: hits >= sample ? 1 : centre + margin, sample };
}
