import { codex } from './adapters/codex.ts';
import { guardedTwins } from './journey/guard.ts';
import { journey } from './journey/journey.ts';

journey(codex);
guardedTwins(codex);
