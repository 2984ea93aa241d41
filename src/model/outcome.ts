// Reads an unflagged result conservatively: a file or web page that merely speaks of errors is `ok`.
import { asArray, asObject, isObject, type Json, tryParseJson } from '../base/json.ts';

// A failure or an empty answer is short. Anything longer is content.
const MAX_FAILURE_LENGTH = 4000;
const MAX_EMPTY_LENGTH = 300;

const FAILURE_OPENING = new RegExp(
  `^(?:❌ ?)?(?:${[
    String.raw`(?:[A-Z]\w*)?(?:Error|Exception):`,
    '(?:error|ERROR|fatal):',
    String.raw`Error (?:\w+ing|in|while|during|from|occurred|\d{3})\b[^\n]{0,150}:`,
    String.raw`(?:MCP|API|HTTP) [Ee]rror\b`,
    '(?:Input validation|Validation|Database) error:',
    String.raw`An? (?:unexpected )?error (?:has )?occurred\b`,
    String.raw`(?:Failed|Unable) to \w`,
    String.raw`(?:Permission|Access) denied\b`,
    String.raw`Unknown tool\b`,
    String.raw`Traceback \(most recent call last\)`,
    String.raw`(?:\w+ ){1,3}failed(?::| with )`,
    String.raw`(?:Document|File|Directory|Path|Table) [^\n]{1,200} (?:does not exist|not found)\.?$`,
    '(?:错误|エラー)[:：]',
    '[^\\s，。]{0,12}失败[:：]',
  ].join('|')})`,
);
// A log may well begin with an error, but it goes on with other entries.
const LOG_ENTRY = /\n\[?(?:INFO|WARN|DEBUG|ERROR|\d{4}-\d\d-\d\d)/;
const SAYS_EMPTY =
  /^(?:No (?:\w+ ){0,3}(?:found|matched|returned|available)\b|No (?:results|matches|rows)(?:\.|$| for )|(?:Found )?0 (?:results|matches|rows|items)\b)[^\n]*$/i;
const ABOUT_A_LIST =
  /^(?:total|count|total_?count|page|per_?page|page_?size|limit|offset|query|has_?more|next\w*|cursor|incomplete_results|ok|success)$/i;

function statesFailure(body: Json | undefined): boolean {
  if (!isObject(body)) return false;
  // A record with an id, such as a CI job, reports on itself and not on the call.
  if ('id' in body || body.success === true || body.ok === true) return false;
  if (body.success === false || body.ok === false) return true;
  if (body.status === 'error') return 'message' in body || 'error' in body;
  const error = body.error ?? asArray(body.errors)[0];
  const described = typeof error === 'string' ? error !== '' : typeof asObject(error).message === 'string';
  return described && Object.keys(body).length <= 3 && !body.data && !body.result;
}

function holdsNothing(body: Json | undefined): boolean {
  if (Array.isArray(body)) return body.length === 0;
  if (!isObject(body)) return false;
  const isEmptyList = (value: Json) => Array.isArray(value) && value.length === 0;
  const entries = Object.entries(body);
  return (
    entries.length === 0 ||
    (entries.some(([, value]) => isEmptyList(value)) &&
      entries.every(
        ([key, value]) => isEmptyList(value) || (ABOUT_A_LIST.test(key) && !Array.isArray(value)),
      ))
  );
}

/** The outcome of a result that carried no error flag, from its text. */
export function outcomeOfText(whole: string): 'ok' | 'empty' | 'soft_error' {
  if (whole.length > MAX_FAILURE_LENGTH) return 'ok';
  const text = whole.trim();
  const body = /^[{[]/.test(text) ? tryParseJson(text) : undefined;
  if ((FAILURE_OPENING.test(text) && !LOG_ENTRY.test(text)) || statesFailure(body)) return 'soft_error';
  if (text.length > MAX_EMPTY_LENGTH) return 'ok';
  return text === '' || text === 'null' || SAYS_EMPTY.test(text) || holdsNothing(body) ? 'empty' : 'ok';
}
