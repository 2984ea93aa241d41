import { continueCli } from './adapters/continue-cli.ts';
import { journey } from './journey/journey.ts';

journey(continueCli);
