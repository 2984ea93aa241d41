const MAX_NAMES = 2000;
const MAX_NAME_LENGTH = 200;

/** For questions about the names of tools and arguments, which are few and come up again and again. */
export function remembered<Answer>(answer: (name: string) => Answer): (name: string) => Answer {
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
