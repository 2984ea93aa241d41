const MAX_ENTRIES = 10_000;

/** Calls are visited in order of time, so starting afresh when full costs little and bounds memory. */
export class Cache<Value> {
  private readonly entries = new Map<string, Value>();

  get(key: string, make: () => Value): Value {
    const known = this.entries.get(key);
    return known !== undefined || this.entries.has(key) ? (known as Value) : this.set(key, make());
  }

  set(key: string, value: Value): Value {
    if (this.entries.size >= MAX_ENTRIES) this.entries.clear();
    this.entries.set(key, value);
    return value;
  }
}
