import { wasCut } from './cut.ts';
import { MASK } from './mask.ts';

const ONLY_A_TYPE = /^\[(?:string|number|boolean|array|object|null)\]$/;

/** Whether a summary's text is the argument itself. One that was masked, cut or left out is never evidence. */
export const isIntact = (text: string) => !wasCut(text) && !text.includes(MASK) && !ONLY_A_TYPE.test(text);
