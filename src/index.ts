export type { CallRecord, Outcome } from './record/call.ts';
