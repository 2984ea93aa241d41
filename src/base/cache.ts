/** Remembers computed values by key. It empties itself when full, which costs little as work goes in time order. */
export class Cache<Value> {
  private readonly entries = new Map<string, Value>();

  constructor(private readonly maxEntries = 5000) {}

  get(key: string, make: () => Value): Value {
    const known = this.entries.get(key);
    if (known !== undefined || this.entries.has(key)) return known as Value;
    if (this.entries.size >= this.maxEntries) this.entries.clear();
    const made = make();
    this.entries.set(key, made);
    return made;
  }
}

const MAX_NAMES = 2000;
const MAX_NAME_LENGTH = 200;

/** Caches a function of a tool's or an argument's name. A long name is not kept, since anyone can send one. */
export function memoizeByName<Answer>(answer: (name: string) => Answer): (name: string) => Answer {
  const answers = new Cache<Answer>(MAX_NAMES);
  return (name) => (name.length > MAX_NAME_LENGTH ? answer(name) : answers.get(name, () => answer(name)));
}

/** Makes a value when it is first asked for. */
export function once<Value extends object>(make: () => Value): () => Value {
  let made: Value | undefined;
  return () => {
    made ??= make();
    return made;
  };
}
