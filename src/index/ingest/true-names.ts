// One server has one name in the index, although lines from before its hook first ran have another spelling.
import { readTrueNames } from '../../store/hooks.ts';
import { type Index, OutdatedIndex } from '../connection.ts';
import { queryServerNames } from '../store-rules.ts';

const NAMING_FIELD = /"(server_name|rule_server|meant)":"([\w-]+)"/g;

/** Returns a function that puts the true names in a line. A newly learnt name outdates an index that has the old one. */
export function loadRenamer(index: Index, stores: string[]): (line: string) => string {
  const names = new Map(stores.flatMap((store) => [...readTrueNames(store)]));
  if (names.size === 0) return (line) => line;
  const serialized = JSON.stringify([...names.values()]);
  if (serialized !== index.meta('true names')) {
    if (queryServerNames(index).some((name) => names.has(name))) throw new OutdatedIndex();
    index.setMeta('true names', serialized);
  }
  return (line) =>
    line.replace(NAMING_FIELD, (field, key, name) =>
      names.has(name) ? `"${key}":${JSON.stringify(names.get(name))}` : field,
    );
}
