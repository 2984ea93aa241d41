import { aiSdk } from './adapters/frameworks.ts';
import { journey } from './journey/journey.ts';

journey(aiSdk);
