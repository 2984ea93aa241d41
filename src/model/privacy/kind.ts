// Tells which kind of value an argument holds: from the tool's name, its own name and schema, its siblings, and itself.

import { memoizeByName } from '../../base/cache.ts';
import { asArray, asObject, asString, isObject, type Json, type JsonObject } from '../../base/json.ts';
import { wordSet, wordsOf } from '../../base/words.ts';
import { CREDENTIAL_WORD, followsSecretName, isSecretArgument, isSecretName } from './secret-names.ts';
import { looksLikeSql, startsLikeSql } from './sql.ts';
import { isUrl } from './url.ts';
import { isPlace, isRootedPath, looksLikePassword } from './word-shapes.ts';

/**
 * What the tool, the argument's name and its siblings say that a value is for, before the value itself is read.
 * `typed`: it is entered into a page, form or process.
 * `guarded`: a credential is likely nearby, so only what is named as an identifier or as prose is kept.
 */
export type Role =
  'secret' | 'typed' | 'content' | 'shell' | 'sql' | 'identifier' | 'prose' | 'guarded' | 'unknown';

/** How a text is summarized, given its role and its own form. Of the kind `length`, only that is kept. */
export type ValueKind = 'length' | 'shell' | 'sql' | 'url' | 'json' | 'identifier' | 'word' | 'prose';

const IDENTIFIER = wordSet(`
  id ids uid uuid guid udid sid arn urn sha hash digest cursor ref path paths file files filename filepath dir
  directory folder cwd repo repository owner org organization branch base head tag tags label labels name names
  slug project workspace team channel board bucket table collection database db dbname schema index namespace cluster
  container image pod region zone host hostname server domain port user username login email to from cc
  address account selector element type kind method action operation mode format status state version model
  language lang symbol symbols ticker chain network service app package mount scope scopes role identifier
  source destination target resource field column date time timezone url uri endpoint shell provider alias
  range sheet page parent issue job run thread customer subscription invoice product price`);
const PROSE = wordSet(
  'title subject summary description query q search question message comment reason prompt task keyword keywords',
);
const CONTENT = wordSet(`
  content contents script code function javascript js html xml yaml toml manifest template patch diff snippet blob
  base64 bytes stdin clipboard dockerfile compose kubeconfig pem cert certificate expression replacement`);
const PIECE_OF_A_FILE = wordSet(
  'line lines search find pattern regex replace old new with string str anchor',
);
const VALUES = wordSet('value values val');
const MAPS = wordSet('env envs environ vars variables headers header form formdata settings preferences');
const GUARDED = wordSet(
  'data config configuration connection conn extra payload json properties props proxy spec record records row rows document documents item update default args inputs',
);
const SHELL = wordSet('command commands cmd cmdline commandline argv args arguments flags entrypoint');
const SQL = wordSet('sql statement statements stmt ddl dml cypher soql');
const BOUND = wordSet('params parameters args arguments bindings binds values');
const TYPED = wordSet('text input inputs keys key string data chars characters answer response message line');
const NAMED_KEY =
  /^(?:(?:Enter|Return|Tab|Escape|Space|Backspace|Delete|Home|End|Page\w+|Arrow\w+|F\d\d?)$|(?:Control|Ctrl|Alt|Shift|Meta|Cmd)\+)/i;
const CALL_WITH_A_LITERAL = /\w\([^()'"]{0,200}['"]/;
// These names are not in secret-names.ts, because a change there would change the hash of a call's arguments.
const ACCESS_CODE =
  /(?:sms|factor|2fa|door|gate|alarm|lock|login|confirmation|activation|invite|pairing|reset|one.?time|pin|puk)[_-]?codes?$|^puk$|community(?:_?string)?$/i;
const EDIT = /^(?:old|new|file)_?(?:str(?:ing)?|text|source)$/i;

const toolHas = (words: string) => {
  const set = wordSet(words);
  return memoizeByName((tool) => wordsOf(tool).some((word) => set.has(word)));
};
const hasTypingWord = toolHas(
  'type typing fill input keyboard keystrokes press paste clipboard interact stdin terminal process dialog enter computer form act tmux pty',
);
// `press_key` and `send_keys` type, but `extract_key_facts` does not.
const types = (tool: string) => hasTypingWord(tool) || /keys?$/i.test(tool);
const handlesCredentials = toolHas(`
  secret secrets credential credentials password login signin logon auth authenticate authorize oauth unlock
  encrypt decrypt encode decode hash hmac sign verify otp totp mfa vault keychain connect connection wifi cookie
  cookies env variable setting settings config configure register license activate wallet qr qrcode wlan pwned disarm
  redeem pair join pin passcode`);
const sets = toolHas('set');
const onlyReads = toolHas('get list describe');
const editsFiles = toolHas('file files write edit replace append insert patch upload gist');
const changesText = toolHas('write edit replace append insert patch');
const sendsMessages = toolHas('message comment reply send post chat task todo note notes memory');
const checksCodes = toolHas('open door lock arm submit confirm validate service');
const runsCommands = toolHas('shell bash terminal ssh exec command cmd');

// In such a tool an argument named `key` is the key itself, where elsewhere it names an object or a setting.
const isKeyTool = toolHas(
  'key encrypt decrypt sign hmac license activate auth authenticate login unlock wifi',
);

export const isCredentialTool = (tool: string) => handlesCredentials(tool) || /keys?$|tokens?$/i.test(tool);

/** The last word of a name says what it holds: `commit_message` is a message, and `messageId` an id. */
const lastWord = memoizeByName((name) => wordsOf(name.slice(-100)).at(-1) ?? '');

/** What the other members of an object say of each of them. */
export interface Siblings {
  /** As in `{ "name": "API_KEY", "value": "…" }` and `{ "selector": "#password", "text": "…" }`. */
  nameASecret: boolean;
  nameAField: boolean;
  nameAFile: boolean;
  nameAUser: boolean;
  holdSql: boolean;
  holdARequest: boolean;
}

export function siblingsIn(object: JsonObject): Siblings {
  const texts = Object.entries(object).filter(
    (entry): entry is [string, string] => typeof entry[1] === 'string',
  );
  const has = (name: RegExp, test = (_: string) => true) =>
    texts.some(([key, text]) => name.test(lastWord(key)) && test(text));
  const label = /^(?:name|key|label|selector|element|field|placeholder|type|kind|id|locator|target)$/;
  return {
    nameASecret: has(label, (text) => CREDENTIAL_WORD.test(text.slice(0, 200)) || isSecretName(text)),
    nameAField: has(/^(?:selector|element|locator|xpath)$/) || has(/^(?:action|type|op)$/, types),
    nameAFile: has(/^(?:path|file|filename|filepath)$/),
    nameAUser: has(/^(?:username|user|login|ssid)$/) && has(/^(?:host|hostname|server|url|ssid|username)$/),
    holdSql: texts.some(([key, text]) => SQL.has(lastWord(key)) || looksLikeSql(text)),
    holdARequest: has(/^(?:url|uri|endpoint)$/) || 'headers' in object,
  };
}

/** A server may say in a schema what an argument's name does not. This only ever keeps less. */
function roleInSchema(schema: JsonObject): Role | undefined {
  if (schema.format === 'password' || schema.writeOnly === true) return 'secret';
  if (schema.contentMediaType || schema.contentEncoding) return 'content';
  const opening =
    (asString(schema.description) ?? '')
      .slice(0, 60)
      .split(/[.,(;]| (?:of|for|to use|that|with|from|in) /)[0] ?? '';
  if (/\bto (?:type|enter|fill|input|paste|encrypt|hash|encode|store)\b/i.test(opening)) return 'typed';
  if (/\b(?:shell|bash|terminal|cli) command/i.test(opening)) return 'shell';
  const isAboutIt = /\b(?:name|id|path|address|symbol|page|pagination|search|query)\b/i.test(opening);
  return !isAboutIt && isSecretName(opening.trim().replace(/ /g, '_')) && !/token$/i.test(opening)
    ? 'typed'
    : undefined;
}

export interface Surroundings {
  tool: string;
  /** The role of the object that holds the member. */
  outer: Role;
  siblings: Siblings;
  schema: JsonObject;
}

/** In a list of variables or headers, as in `[{ "name": "HOST", "value": "…" }]`, the names stay. */
const isNameOfAPair = (name: string, object: JsonObject) =>
  /^(?:name|key)$/i.test(name) && ('value' in object || 'Value' in object);

/** One member of an object. `word` is the last of its name. */
interface Member extends Surroundings {
  name: string;
  word: string;
  value: Json;
  /** The value, unless it is a list or an object. */
  text: string;
}

const isScalar = (value: Json) => typeof value !== 'object';
const holdsObjects = (value: Json) => isObject(value) || asArray(value).some(isObject);

/** What is typed into a page or process, bound to a statement, or set as the value of something. */
function roleAsInput({ name, word, value, text, tool, siblings }: Member): Role | undefined {
  if (VALUES.has(word)) {
    if (siblings.nameASecret) return 'secret';
    return types(tool) || handlesCredentials(tool) || siblings.holdSql ? 'typed' : 'content';
  }
  if (ACCESS_CODE.test(name) && isScalar(value)) return 'typed';
  if (siblings.holdSql && BOUND.has(word)) return 'typed';
  // The name of a key that is pressed, such as Enter, gives nothing away.
  if (word === 'key' && types(tool) && NAMED_KEY.test(text)) return 'identifier';
  if (TYPED.has(word) && (types(tool) || siblings.nameAField)) return 'typed';
  if ((word === 'text' && sets(tool)) || (word === 'fields' && types(tool) && isObject(value)))
    return 'typed';
  // A secret's `data`, as in Kubernetes or Vault, holds credentials under any name.
  if (word === 'data' && (siblings.nameASecret || handlesCredentials(tool) || name === 'stringData'))
    return 'typed';
  // One word under `env` is a stage, such as "prod".
  const isStage = typeof value === 'string' && /^[\w-]{0,20}$/.test(value);
  if (word === 'env' || word === 'environment') return isStage ? 'identifier' : 'content';
  if (MAPS.has(word)) return 'content';
  return /^(?:user(?:name)?|login)$/.test(word) && /^(?!arn:)[^:]+:/.test(text) ? 'typed' : undefined;
}

/** A command, a statement, a script or a file's body. */
function roleAsCode(
  { name, word, value, text, tool, siblings }: Member,
  isGuarded: boolean,
): Role | undefined {
  if (SQL.has(word) || /^sql/i.test(name) || (word === 'query' && /sql/i.test(tool))) return 'sql';
  if (word === 'query' && CALL_WITH_A_LITERAL.test(text) && !looksLikeSql(text)) return 'content';
  if (SHELL.has(word) && !holdsObjects(value)) return 'shell';
  if (word === 'script' && runsCommands(tool)) return 'shell';
  if (word === 'source' && /script|code|eval/i.test(tool)) return 'content';
  // A short `code` names a stock, a country or an error, except where a credential is likely.
  if (word === 'code' && isScalar(value)) {
    const mayBePin = /^\d{4,}$/.test(text) && checksCodes(tool);
    return /^[\w.-]{1,10}$/.test(text) && !isGuarded && !mayBePin ? 'unknown' : 'typed';
  }
  if (word === 'content' && sendsMessages(tool) && !siblings.nameAFile && isScalar(value)) return 'prose';
  if (word === 'function' && /^[\w.:-]{1,140}$/.test(text) && !isGuarded) return 'unknown';
  const isEdit =
    EDIT.test(name) ||
    (siblings.nameAFile && changesText(tool) && PIECE_OF_A_FILE.has(word) && typeof value !== 'number');
  if (CONTENT.has(word) || isEdit) return holdsObjects(value) ? 'guarded' : 'content';
  if (word !== 'body' && word !== 'text') return undefined;
  if (!isScalar(value)) return 'guarded';
  const isFile = siblings.nameAFile || (editsFiles(tool) && !/issue|comment|request/i.test(tool));
  return isFile || siblings.holdARequest || isGuarded ? 'content' : 'prose';
}

function roleByName({ name, word, value, text, tool, outer, siblings }: Member, isGuarded: boolean): Role {
  const isParameters =
    /^(?:params|parameters|query)$/.test(word) && (siblings.holdARequest || /^q.*param/.test(name));
  if (holdsObjects(value)) return isGuarded || isParameters || GUARDED.has(word) ? 'guarded' : 'unknown';
  if (/^conn(?:ection)?_?str/i.test(name)) return isUrl(text) ? 'identifier' : 'content';
  if (/^(?:file|project|issue|space)_?key$/i.test(name) && !isKeyTool(tool)) return 'identifier';
  if (/^(?:record|document)$/.test(word) && !isGuarded && isPlace(text)) return 'unknown';
  if (word === 'key') {
    const mayBeCredential = isKeyTool(tool) || siblings.nameAUser || (outer === 'guarded' && name === 'key');
    if (mayBeCredential) return 'guarded';
    return isPlace(text) || !looksLikePassword(text) ? 'identifier' : 'typed';
  }
  // A secret `token` was masked earlier, so this one is a page token or a cryptocurrency.
  if (IDENTIFIER.has(word) || word === 'token' || word === 'signature') return 'identifier';
  if (PROSE.has(word)) return 'prose';
  return isGuarded || GUARDED.has(word) ? 'guarded' : 'unknown';
}

export function roleOf(name: string, object: JsonObject, surroundings: Surroundings): Role {
  const { tool, outer, siblings, schema } = surroundings;
  const value = object[name] as Json;
  const word = lastWord(name);
  const declared = roleInSchema(schema);
  if (outer === 'secret' || declared === 'secret' || isSecretArgument(name, value)) return 'secret';
  if (isNameOfAPair(name, object) && isScalar(value)) return 'identifier';
  if (outer === 'typed' || outer === 'content') return outer;
  if (declared && !IDENTIFIER.has(word) && !holdsObjects(value)) return declared;

  const takesCredentials = (handlesCredentials(tool) || types(tool)) && !onlyReads(tool);
  const isGuarded = outer === 'guarded' || takesCredentials || siblings.nameASecret || siblings.nameAUser;
  const member = { ...surroundings, name, word, value, text: isScalar(value) ? String(value) : '' };
  return roleAsInput(member) ?? roleAsCode(member, isGuarded) ?? roleByName(member, isGuarded);
}

/**
 * An item can give away the next ones: in a pair such as `["Authorization", "…"]`, in a step such as
 * `["fill", "#password", "…"]`, and in a table whose first row has a column "Password".
 */
export function roleOfItem(items: Json[], index: number, role: Role): Role {
  if (role === 'secret' || followsSecretName(items, index)) return 'secret';
  if (index === 0 && items.length === 2 && followsSecretName(items, 1)) return 'unknown';
  const isHeading = (cell: Json) => typeof cell === 'string' && isSecretName(cell.slice(0, 60));
  if (index > 0 && Array.isArray(items[index]) && asArray(items[0]).some(isHeading)) return 'typed';
  const before = asString(items[index - 1])?.slice(0, 60) ?? '';
  return role === 'unknown' && !isPlace(before) && CREDENTIAL_WORD.test(before) ? 'typed' : role;
}

export function kindOf(text: string, role: Role): ValueKind {
  if (role === 'typed' || role === 'content') return 'length';
  if (role === 'shell' && !text.startsWith('{')) return 'shell';
  if (role === 'sql') return startsLikeSql(text) ? 'sql' : 'length';
  if (looksLikeSql(text)) return 'sql';
  if (role === 'unknown' && CALL_WITH_A_LITERAL.test(text)) return 'length';
  if (role === 'guarded' || /[\r\n]/.test(text.trim()) || /^(?:data|WIFI):/.test(text)) return 'length';
  if (/^\s*(?:\{|\[\s*["{[])/.test(text)) return 'json';
  if (isUrl(text)) return 'url';
  const isOneWord = !/[\s\u3000-\u9fff\uac00-\ud7af\uff00-\uffef]/.test(text);
  if (isRootedPath(text) && (isOneWord || role === 'identifier')) return 'identifier';
  if (!isOneWord || role === 'prose') return 'prose';
  return role === 'identifier' ? 'identifier' : 'word';
}

/** The schema of an object's member, or of a list's items. */
export const schemaOf = (schema: JsonObject, name?: string) =>
  asObject(name === undefined ? schema.items : asObject(schema.properties)[name]);
