// Addresses and JSON keep their short terms. A page says what they mean.

const PLAIN_WORDS = new Map([
  ['contested', 'could have gone to another server'],
  ['uncontested', 'had only one server to go to'],
  ['collision hits', 'to a name that collides'],
  ['writes to twins', 'writes to servers with the same tools'],
  ['misrouted', 'wrong or suspect'],
  ['open', 'needing attention'],
  ['open apart', 'needing attention, apart from collisions'],
  ['soft_error', 'soft error'],
]);

export const plainly = (term: string) => PLAIN_WORDS.get(term) ?? term;
