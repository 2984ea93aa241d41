// The everyday words that stand near "password" in a sentence without being the password.
// If a harmless title loses a word, add that word here.
import { wordSet } from '../../base/words.ts';

/** "Is" in the common languages, and the signs that people write in its place. */
export const COPULAS = wordSet(`
  is was are it's 's its remains becomes ist lautet war es será sería est c'est sera é è это будет är er on
  je jest adalah là είναι = - – — -> => →`);

/** These may stand between "is" and the password. */
export const FILLERS = wordSet(`
  now still just simply currently actually probably jetzt nun ahora agora maintenant désormais ora nu теперь`);

export const CHANGE_VERBS = wordSet(`
  set reset change changed update updated rotated switched default defaults geändert gesetzt cambié cambia
  cambiada cambiado changé changez mudei alterada gewijzigd veranderd изменён изменен сменил поменял`);

/** "To", as in "changed to". */
export const CHANGE_PREPOSITIONS = wordSet('to auf zu a por en par para in naar на');

/** These begin a clause about something else, as in "Cannot change the password when the user is offline". */
export const NEW_CLAUSE = wordSet(
  'when if because while unless whether wenn weil cuando porque quand quando',
);

/** Articles, prepositions, conjunctions and pronouns. Any word of one or two letters counts as one too. */
const FUNCTION_WORDS = wordSet(`
  the and but for from with without into onto via per over under after before until since then than that this
  these those there here which who what why how not nor all any each every both some our your his her their its
  you they them has have had does did can cannot could should would will must may might been too also only very
  never always again already yet please thanks der die das den dem des ein eine und oder für von vom mit bei nicht
  trop muy muito zum zur bitte del los las una con sin que les une pour avec sans dans sur pas dos com sem não uma della per non
  het een van voor met niet och att för inte för dla nie için olarak ile untuk для при или`);

/** After one of these, "password" only says which field, page or flow is meant. */
const TOPICS = wordSet(`
  reset resets change changes update field fields input box form page screen dialog modal prompt button link
  email emails flow policy policies rule rules strength length expiry recovery manager hash hashes salt check
  checks checker meter hint toggle login auth sync store storage history generator validator support error errors
  bug issue issues test tests file files column endpoint logic leak leaks breach attack attempts scanner settings refresh limit count
  usage budget rotation option security textbox validation verification confirmation authentication encryption
  protection expiration requirement requirements management complexity`);

const DESCRIPTIONS = wordSet(`
  wrong incorrect invalid valid correct empty null none true false undefined weak strong blank hidden unknown
  optional mandatory stale short long old new same different bad good fine okay safe unsafe secure insecure secret
  private public plain plaintext default temporary missing working failing pending being getting shown sent lost
  gone kept known given taken chosen stolen broken written forgotten found done made due ready below above inside
  slow fast case more less fail fails work works need needs match matches expire expires contain contains user
  required expired rejected accepted ignored logged printed stored saved hashed encrypted exposed leaked masked
  cleared removed truncated disabled enabled locked blocked refused denied compromised unchanged visible available
  unavailable users account admin server database staging production bcrypt argon2 protect today tomorrow vergessen funktioniert falsch ungültig
  abgelaufen ändern zurücksetzen olvidada incorrecta inválida oublié expiré vergeten`);

// Few passwords end as English participles and adverbs do.
const ORDINARY_ENDING = /^\p{L}{2,}(?:[^e]ed|[ai]ble|(?:al|ful|nt|ct|te|ve|ous|ari|re|er)ly)$/u;

export const isFunctionWord = (word: string) =>
  /^[\p{L}\p{M}]{1,2}$|n['’]t$/u.test(word) ||
  [FUNCTION_WORDS, COPULAS, FILLERS, NEW_CLAUSE, CHANGE_VERBS].some((words) => words.has(word));

export const isTopic = (word: string) =>
  TOPICS.has(word) || /^(?:hash|handl|shar|scann)ing$|^\p{L}{6,}(?:[ts]ion|ment|ity)s?$/u.test(word);

/** Whether a word, given in lower case, is known to be a part of the sentence and no password. */
export const isKnownWord = (word: string) =>
  isFunctionWord(word) || TOPICS.has(word) || DESCRIPTIONS.has(word);

/** Whether it is likelier so, if only by its ending. */
export const isEverydayWord = (word: string) =>
  isKnownWord(word) || isTopic(word) || ORDINARY_ENDING.test(word);
