import type { Connection } from '../connection.ts';
import { canonicalTime } from '../times.ts';
import type { Sink } from './files.ts';
import { text } from './routes.ts';

export function labelSink(index: Connection): Sink['take'] {
  return (fact) => {
    const [id, ts, label] = [text(fact.id), canonicalTime(fact.ts), text(fact.label)];
    if (!id || !ts || !['right', 'wrong', 'skip', 'none'].includes(label ?? '')) return false;
    index.run('REPLACE INTO labels VALUES (?, ?, ?, ?, ?)', [
      id,
      fact.via === 'review' ? 'review' : 'choice',
      label,
      text(fact.meant),
      ts,
    ]);
    // A label given before a transcript's call was joined belongs to the joined call.
    index.run(
      'INSERT OR IGNORE INTO unjudged SELECT iif(imported AND partner, partner, seq) FROM call_rows WHERE id = ?',
      id,
    );
    return true;
  };
}
