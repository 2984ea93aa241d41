import { codex } from './adapters/codex.ts';
import { journey } from './journey/journey.ts';

journey(codex);
