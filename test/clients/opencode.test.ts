import { opencode } from './adapters/opencode.ts';
import { journey } from './journey/journey.ts';

journey(opencode);
