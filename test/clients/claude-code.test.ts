import { claudeCode } from './adapters/claude-code.ts';
import { guardedTwins } from './journey/guard.ts';
import { journey } from './journey/journey.ts';

journey(claudeCode);
guardedTwins(claudeCode);
