const Z_95 = 1.959964;

export interface Estimate {
  rate: number;
  low: number;
  high: number;
  sample: number;
}

/**
 * Wilson's 95% interval, which stays honest for small samples and for rates near zero. Answers of unequal
 * weight tell as much as a smaller number of equal ones, which is `worth`.
 */
export function estimateRate(hits: number, sample: number, worth = sample): Estimate | null {
  if (sample === 0) return null;
  const rate = hits / sample;
  const pull = Z_95 ** 2 / worth;
  const centre = (rate + pull / 2) / (1 + pull);
  const margin = (Z_95 * Math.sqrt((rate * (1 - rate) + pull / 4) / worth)) / (1 + pull);
  return { rate, low: hits === 0 ? 0 : centre - margin, high: hits >= sample ? 1 : centre + margin, sample };
}
