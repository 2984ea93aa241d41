import { cline } from './adapters/cline.ts';
import { journey } from './journey/journey.ts';

journey(cline);
