// The words for a credential, in the common languages. Names of arguments and running text share them.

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

/** A word that often stands near one, and just as often in a title about signing in. */
export const SIGN_IN_WORD =
  /(?<![a-z])(?:auth(?!or)|(?:log|sign)(?:ged|ed)?[ -]?[io]n|user(?:name)?\b|admin\b|root\b|account|wi-?fi|unlock)|登录|账号|ログイン|로그인|логин/i;
