import { qwen } from './adapters/qwen.ts';
import { journey } from './journey/journey.ts';

journey(qwen);
