import { gemini } from './adapters/gemini.ts';
import { guardedTwins } from './journey/guard.ts';
import { journey } from './journey/journey.ts';

journey(gemini);
guardedTwins(gemini);
