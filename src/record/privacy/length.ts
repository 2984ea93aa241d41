// Content, and whatever is typed or set as a value. A password there looks like any word, so only its length is kept.
import { cutText } from '../cut.ts';
import { MASK } from '../mask.ts';

/** The marker of a cut that kept nothing: `…[+14]`. */
export const lengthOnly = (text: string) => (text === MASK ? text : cutText(text, 0));
