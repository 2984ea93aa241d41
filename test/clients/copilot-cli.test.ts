import { copilotCli } from './adapters/copilot-cli.ts';
import { journey } from './journey/journey.ts';

journey(copilotCli);
