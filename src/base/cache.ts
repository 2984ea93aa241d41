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

const MAX_NAMES = 2000;
const MAX_NAME_LENGTH = 200;

/** For questions about the names of tools and arguments, which are few and come up again and again. */
export function memoizeByName<Answer>(answer: (name: string) => Answer): (name: string) => Answer {
  const answers = new Map<string, Answer>();
  return (name) => {
    let known = answers.get(name);
    if (known !== undefined) return known;
    if (answers.size >= MAX_NAMES) answers.clear();
    known = answer(name);
    if (name.length <= MAX_NAME_LENGTH) answers.set(name, known);
    return known;
  };
}
