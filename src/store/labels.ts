import { join } from 'node:path';
import type { LabelFact } from '../model/label.ts';
import { appendOnce } from './append.ts';

export const labelsFile = (store: string) => join(store, 'labels.jsonl');

export function appendLabel(store: string, label: Omit<LabelFact, 'v' | 'ts'>): void {
  const fact: LabelFact = { v: 1, ts: new Date().toISOString(), ...label };
  appendOnce(labelsFile(store), `${JSON.stringify(fact)}\n`);
}
