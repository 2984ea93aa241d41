// Finds, in the result of a write, the URL or id of what it made, so that a misplaced one can be cleaned up.

import { parseExact } from '../base/exact-json.ts';
import { asArray, asObject, asString, isObject, type Json, type JsonObject } from '../base/json.ts';
import { wordsOf } from '../base/words.ts';
import type { DescribedArgs } from './args.ts';
import { isCredentialTool } from './privacy/kind.ts';
import { maskText } from './privacy/mask.ts';
import { CREDENTIAL_WORD } from './privacy/secret-names.ts';
import { isUrl, summarizeUrl } from './privacy/url.ts';
import { isUndoingTool, sqlIn } from './writes.ts';

const MAX_RESULT_LENGTH = 262_144;
const MAX_LENGTH = 300;
// A sentence about what was made comes first. Further on, a result shows other things.
const OPENING_LENGTH = 500;

// In order of how much use they are to a person.
const FIELDS = 'html_url web_url htmlLink webViewLink permalink url link identifier id number sha ts'.split(
  ' ',
);
const AUTHOR = /user|author|owner|creator|assignee|by$|parent|team|project/i;
const SAYS_MADE = /\b(?:created|added|opened|posted|sent|uploaded|published|saved|inserted)\b/i;
const LEADING_ID = /^[a-z]{2,10}_(?=[A-Za-z]*\d)[A-Za-z\d]{3,40}\b/;
const MAKES = /^(?:create|insert|add|post|send)$/;
const ONLY_CHANGES = /^(?:update|edit|patch|modify|set|replace|rename|move|transition|assign|merge)$/;
const ADDS_TO_SOMETHING = /\badd (?:\w+ )?(?:label|assignee|reviewer|watcher)s?\b/;
// Whoever has the id of a session or the link of an invitation can use it.
const MAKES_A_PASS = /\b(?:session|invite|invitation)s?\b/;
const SAYS_NOT_MADE = /\b(?:not|never) (?:be |been )?(?:created|added|sent|saved)\b|\balready exists\b/i;
const NAMED_ID = /\bi?id\b["']?[:= ] ?["']?([\w.:-]{0,99}\d[\w-]{0,99})/i;
const TICKET = /(?<![\w-])(?:#\d+|(?!UTF-|SHA-|ISO-)[A-Z]{2,10}-\d+)\b/;
// What a command or a page prints is its output, whatever it looks like.
const RUNS_SOMETHING = /(?:^|[_.-])(?:run|exec|execute|start|browser)(?:$|[_.A-Z-])/;

function inObject(object: JsonObject): (Json | undefined)[] {
  const ownId = Object.keys(object).find((key) => /(?:Id|_id)$/.test(key) && !AUTHOR.test(key));
  // A Jira issue has both, and people know it by its key.
  const key = /^[A-Z]+-\d+$/.test(asString(object.key) ?? '') ? object.key : undefined;
  return [
    ...FIELDS.slice(0, 7).map((field) => object[field]),
    key,
    ...FIELDS.slice(7).map((field) => object[field]),
    ownId && object[ownId],
  ];
}

/** `isMaking` says that the call was to make something, so its result need not say so. */
function candidatesIn(text: string, isMaking: boolean): (Json | undefined)[] {
  try {
    const parsed = parseExact(text);
    const body = asObject(asArray(parsed)[0] ?? parsed);
    const inner = Object.entries(body).filter(([key]) => !AUTHOR.test(key) || Object.keys(body).length <= 2);
    const nested = inner.map(([, value]) => asArray(value)[0] ?? value).filter(isObject);
    return [body, ...nested.slice(0, 5)].flatMap(inObject);
  } catch {
    const opening = text.slice(0, OPENING_LENGTH).replace(/(?<=^[\s\S]{400,})\s\S*$/, '');
    const url = /https?:\/\/[^\s"'<>)\]]+/.exec(opening)?.[0].replace(/[.,;:]$/, '');
    const id = NAMED_ID.exec(opening)?.[1];
    if (SAYS_NOT_MADE.test(opening)) return [];
    if (SAYS_MADE.test(opening) || url === text.trim()) return [url, id ?? TICKET.exec(opening)?.[0]];
    // A word that nothing calls an id may be the secret of which the text speaks.
    return isMaking ? [id, CREDENTIAL_WORD.test(opening) ? undefined : LEADING_ID.exec(opening)?.[0]] : [];
  }
}

/** A URL or id that masking would change is of no use, and is passed over. So is one that the call itself gave. */
export function findCreated(
  result: string,
  { tool, fields, secrets, dropped }: DescribedArgs,
): string | undefined {
  // Someone who cleans up must not be pointed to something that was there before the call.
  const words = [...wordsOf(sqlIn(fields.args_summary) ?? '').slice(0, 1), ...wordsOf(tool.name)];
  const isMaking = words.some((word) => MAKES.test(word));
  const onlyChanges =
    ADDS_TO_SOMETHING.test(words.join(' ')) || (!isMaking && words.some((word) => ONLY_CHANGES.test(word)));
  const makesCredential = isCredentialTool(tool.name) || MAKES_A_PASS.test(words.join(' '));
  const makesNothing =
    onlyChanges || isUndoingTool(tool.name) || (RUNS_SOMETHING.test(tool.name) && !fields.writes);
  if (makesNothing || makesCredential || result.length > MAX_RESULT_LENGTH) return undefined;
  const given = Object.values(fields.args_summary).flatMap((value) =>
    typeof value === 'object' ? [] : [`${value}`, `#${value}`],
  );
  return candidatesIn(result, isMaking)
    .filter((value) => ['string', 'number', 'bigint'].includes(typeof value))
    .map(String)
    .find(
      (text) =>
        /^\S+$/.test(text) &&
        text.length <= MAX_LENGTH &&
        !given.includes(text) &&
        !dropped.some(
          (value) => value.length > 5 && text.length > 5 && (value.includes(text) || text.includes(value)),
        ) &&
        maskText(text, secrets) === text &&
        (!isUrl(text) || summarizeUrl(text) === text),
    );
}
