import { type CallRecord, isFailure } from '../../record/call.ts';

/** How a call came to nothing, in words that follow "It". */
export const fruitless = ({ outcome }: CallRecord) =>
  outcome === 'empty' ? 'came back empty' : isFailure(outcome) ? 'failed' : undefined;
