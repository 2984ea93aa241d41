import type { Overview } from '../analysis/overview.ts';

export function toHtml(_overview: Overview): string {
  throw new Error('--format html is not built yet');
}
