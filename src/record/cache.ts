/** Calls and transcripts are visited in order, so starting afresh when full costs little and bounds memory. */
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
