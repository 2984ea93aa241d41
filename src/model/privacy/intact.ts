import { wasCut } from './cut.ts';
import { MASK } from './mask.ts';

/** What `--args keys` leaves of a value. */
export const isOnlyAType = (text: string) => /^\[(?:string|number|boolean|array|object|null)\]$/.test(text);

/** Whether a summary's text is the argument itself. One that was masked, cut or left out is never evidence. */
export const isIntact = (text: string) => !wasCut(text) && !text.includes(MASK) && !isOnlyAType(text);
