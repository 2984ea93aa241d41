import { gemini } from './adapters/gemini.ts';
import { journey } from './journey/journey.ts';

journey(gemini);
