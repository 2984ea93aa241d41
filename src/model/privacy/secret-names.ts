// The words for a credential in the common languages, and which names of arguments, headers, flags and variables
// say that they hold one. `isSecretName` decides what `args_hash` leaves out, so a change to it alters stored hashes.

import { memoizeByName } from '../../base/cache.ts';
import { wordSet, wordsOf } from '../../base/words.ts';

/** Matched anywhere in a text, since several of these languages put no spaces between words. */
export const PASSWORD_WORDS = [
  'pass(?:w(?:or)?d|wort|[ _-]?phrase|code)',
  'kennwort|zugangsdaten|wachtwoord|l[öo]senord|adgangskode|passord|salasana',
  'contrase[ñn]a|(?<![a-z])senha|palavra[ _-]?passe|mot[ _-]?de[ _-]?passe|parola',
  'has[łl]o|heslo|jelsz[óo]|[şs]ifre|kata[ _-]?sandi|m[ậa]t[ _-]?kh[ẩa]u',
  'парол|κωδικ[όο]ς|סיסמ|كلمة[ _]?(?:المرور|السر)|رمز[ _]?عبور|पासवर्ड|รหัสผ่าน',
  '密码|密碼|口令|密钥|密鑰|秘钥|私钥|令牌|助记词|验证码|パスワード|暗証番号|秘密鍵|apiキー|비밀[ _]?번호|패스워드|암호(?!화)',
].join('|');

const OTHER_WORDS = [
  'secrets?|tokens?|credentials?|creds|pass|pwd?|pin|otp|totp|cvv|cvc|psk|mnemonic|apikey|cookies?|bearer',
  'keys?|(?:seed|recovery) (?:phrase|words)|(?:recovery|backup|security|verification|access|door|2fa|mfa) codes?',
  'clave|chave|cl[ée]|jeton|schl[üu]ssel|geheimnis|chiave|mdp',
].join('|');

/** A word that announces a credential. */
export const CREDENTIAL_WORD = new RegExp(
  `${PASSWORD_WORDS}|(?<![a-z])(?:${OTHER_WORDS})(?![a-zà-ÿ])|токен|ключ|секрет|トークン|토큰|凭证`,
  'i',
);

/** Such a word often stands near a credential, but just as often in a harmless title about signing in. */
export const SIGN_IN_WORD =
  /(?<![a-z])(?:auth(?!or)|(?:log|sign)(?:ged|ed)?[ -]?[io]n|user(?:name)?\b|admin\b|root\b|account|wi-?fi|unlock)|登录|账号|ログイン|로그인|логин/i;

const SECRET_LAST = wordSet(`
  pass pwd pw pin otp totp cvv cvc ssn pat jwt bearer auth authorization authentication cookie cookies
  credential credentials creds signature sig mnemonic dsn sessionid sessid phpsessid jsessionid psk mdp clave wif`);
const SECRET_ANYWHERE =
  /secrets?$|(?:api|access|private|priv|secret|auth)key|^(?:db|user|admin|root|smtp|ssh|ftp|key|store)(?:pass|pwd?)$/;
const PASSWORD = new RegExp(PASSWORD_WORDS, 'i');
const SECRET_PAIRS = wordSet(`
  card-number credit-card seed-phrase recovery-code recovery-phrase auth-code authorization-code auth-header
  security-code verification-code otp-code pin-code mfa-code backup-code backup-codes recovery-codes
  access-code license-code seed-words secret-phrase security-answer`);
const SECRET_KEY_KINDS = wordSet(`
  api access private secret signing encryption decryption license licence master auth session client
  account subscription functions app application service role admin ssh deploy shared consumer hmac aes
  stripe openai anthropic`);
const PLAIN_KEY_KINDS = wordSet('public primary foreign sort partition issue project cache object bucket');
const PLAIN_TOKEN_KINDS = wordSet(`
  page next prev previous continuation pagination cursor sync delta progress idempotency
  max min stop eos bos pad per from to base quote`);
const PLAIN_SIGNATURE_KINDS = wordSet('function method type event email');
// `API_KEY_PROD` holds what `API_KEY` does.
const STAGE = wordSet('prod production staging stage dev test live old new primary secondary');
// `secret_name` and `password_file` say where a secret is, not what it is.
const ABOUT_A_SECRET = wordSet(`
  name names id ids arn path file dir url uri type length count policy ref version enabled required field
  label mode expiry expires at stdin env`);
// `token_value` and `key_pem` hold what `token` and `key` do.
const HOLDER = wordSet('value string str data pem hex base b header hash');

function namesASecret(name: string): boolean {
  const words = wordsOf(name);
  while (words.length > 1 && [HOLDER, STAGE].some((set) => set.has(words.at(-1) as string))) words.pop();
  const last = words.at(-1) ?? '';
  const before = words.at(-2) ?? '';
  if (ABOUT_A_SECRET.has(last) || name === 'PWD') return false;
  if (last === 'signature' && PLAIN_SIGNATURE_KINDS.has(before)) return false;
  if (PASSWORD.test(name) || SECRET_LAST.has(last) || SECRET_PAIRS.has(`${before}-${last}`)) return true;
  if (words.some((word) => SECRET_ANYWHERE.test(word))) return true;
  if (last.endsWith('token')) return !PLAIN_TOKEN_KINDS.has(before) && !/^(?:page|next)/.test(last);
  if (last === 'tokens' || last === 'keys') return before !== 'session' && SECRET_KEY_KINDS.has(before);
  if (last !== 'key') return false;
  // A lower-case `key` is an identifier, as in S3. In an environment variable it is a credential.
  return SECRET_KEY_KINDS.has(before) || (name === name.toUpperCase() && !PLAIN_KEY_KINDS.has(before));
}

// The end of a name says what it holds, so no more than this is read.
const MAX_NAME_LENGTH = 100;

/** Whether an argument, header, flag or variable of this name holds a secret. */
export const isSecretName = memoizeByName((name) => namesASecret(name.slice(-MAX_NAME_LENGTH)));

const COIN = /^(?:[A-Z]{2,6}|0x[\dA-Fa-f]{40})$/;

/** In a wallet's or an exchange's tools a `token` is a coin, which its symbol or address shows. */
export const isSecretArgument = (name: string, value: unknown) =>
  isSecretName(name) &&
  !(
    /^(?:(?:in|out|buy|sell|src|dst)(?:put)?_?)?token$/i.test(name) &&
    typeof value === 'string' &&
    COIN.test(value)
  );

/** Whether a list's item follows a secret's name, as in `["--password", "…"]` and `["Authorization", "…"]`. */
export function followsSecretName(items: unknown[], index: number): boolean {
  const name = index > 0 && items[index - 1];
  return (
    typeof name === 'string' &&
    (items.length === 2 ? /^[\w-]+$/ : /^--[\w-]+$/).test(name) &&
    isSecretName(name)
  );
}
