import { claudeCode } from './adapters/claude-code.ts';
import { journey } from './journey/journey.ts';

journey(claudeCode);
