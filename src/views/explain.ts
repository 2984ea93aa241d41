import { stringifyExact } from '../base/exact-json.ts';
import { shellWord } from '../base/printable.ts';
import { listOf, plural } from '../base/wording.ts';
import type { Outcome } from '../model/call.ts';
import { estimateTokens } from '../model/catalog.ts';
import { namingOf } from '../model/clients/index.ts';
import { cutText } from '../model/privacy/cut.ts';
import type { Verdict } from '../model/verdict.ts';
import type { Explanation } from '../reports/explain.ts';
import type { Block } from './document.ts';
import { durationInWords, localTime } from './units.ts';

const PROMPT_LENGTH = 600;
// Editors and launchers put their own instructions, in tags, before the user's words.
const INJECTED_PREAMBLE = /^ ?(?:<([a-z]+[-_][\w-]+)>(?:(?!<\/\1>).)*<\/\1> ?)+(?=[^ <])/;

export const OUTCOMES: Record<Outcome, string> = {
  ok: 'It succeeded',
  empty: 'It came back empty',
  error: 'It failed',
  soft_error: 'Its result reads as a failure',
  cancelled: 'It was cancelled',
  rejected: 'The user declined it',
  blocked: 'It was stopped before it reached the server',
  unanswered: 'No result was ever seen',
  unknown: 'Its result was not recorded',
};

const VERDICTS: Record<Verdict, string> = {
  wrong: 'It went to the wrong server.',
  suspect: 'It may have gone to the wrong server.',
  right: 'It went to the right server.',
  undecided: 'Nothing shows which server was meant.',
  uncontested: 'No other server is known to have offered this tool.',
};

/** Where a call went and how it ended, in plain sentences. */
export function whatHappened({ call, source }: Explanation): string[] {
  const caller = `${call.client ?? 'The client'}${call.project ? `, in ${call.project},` : ''}`;
  const name = call.exposed_name ? `${call.tool_name} (as ${call.exposed_name})` : call.tool_name;
  const took = call.duration_ms !== undefined ? ` after ${durationInWords(call.duration_ms, call)}` : '';
  const size =
    call.outcome === 'ok' && call.result_bytes
      ? `, with about ${plural(estimateTokens(call.result_bytes), 'token')}`
      : '';
  const seen = call.sources.join() === 'transcript' ? ' Only a transcript shows this.' : '';
  const guessed = call.ts_inferred ? ' That time is a guess, since the transcript has none.' : '';
  return [
    `${caller} called ${name} on ${call.server_name}${source ? ` (from ${source})` : ''} at ${localTime(call.ts, 'yyyy-MM-dd HH:mm:ss')}.${seen}${guessed}`,
    `${OUTCOMES[call.outcome]}${took}${size}${call.error_head ? `: ${call.error_head}` : '.'}`,
  ];
}

/** Which other servers offered the tool, and whether the client could tell them apart. */
export function rivalsInWords({
  call: { rivals, collides_with, twins, server_name, client, client_id },
}: Explanation): string[] {
  const may = namingOf(client_id ?? client).assumed;
  const apart = rivals.filter((rival) => !collides_with.includes(rival));
  return [
    collides_with.length > 0 &&
      `The client ${may ? 'may have seen' : 'saw'} this tool under the same name on ${listOf(collides_with)}, ${may ? 'and then it' : 'so the client'} chose the server.`,
    apart.length > 0 && `It could also have gone to ${listOf(apart)}.`,
    twins.length > 0 && `${listOf([server_name, ...twins])} are twins: they offer the same tools.`,
  ].filter((sentence) => sentence !== false);
}

export function verdictInWords({
  call: { verdict, meant_server, outcome, evidence },
}: Pick<Explanation, 'call'>): string {
  if (verdict === 'undecided' && evidence[0]?.verdict === 'right')
    return 'It likely went to the right server.';
  const meant = meant_server
    ? ` It was ${verdict === 'wrong' ? '' : 'likely '}meant for ${meant_server}.`
    : '';
  const wasStopped = outcome === 'blocked' || outcome === 'rejected';
  return (
    (wasStopped && verdict === 'wrong' ? 'It was on its way to the wrong server.' : VERDICTS[verdict]) + meant
  );
}

/** The user's request on one line, cut at `length`. Its text is missing if the transcript is gone or someone else's. */
export function requestInWords(
  { text, servers }: NonNullable<Explanation['prompt']>,
  length: number,
): string {
  if (text !== null) return cutText(text.replace(/\s+/g, ' ').replace(INJECTED_PREAMBLE, ''), length);
  return `The transcript is not at hand.${servers.length > 0 ? ` The request named ${listOf(servers)}.` : ''}`;
}

function neighbours({ call, before, after }: Explanation): Block[] {
  if (before.length + after.length === 0) return [];
  const rows = [...before, call, ...after].map((other) => [
    `${other === call ? '>' : ' '} ${localTime(other.ts, 'HH:mm:ss')}`,
    other.server_name,
    other.tool_name,
    other.outcome,
    other.id,
  ]);
  return [
    { heading: 'Around it' },
    { columns: ['  Time', 'Server', 'Tool', 'Outcome', 'Id'].map((title) => ({ title })), rows },
  ];
}

/** The facts alone, without our verdict, so that a reviewer is not led by it. */
export function factBlocks(explanation: Explanation): Block[] {
  const sentences = [
    ...whatHappened(explanation),
    `Arguments: ${stringifyExact(explanation.call.args_summary)}`,
    ...(explanation.call.created ? [`It created ${explanation.call.created}`] : []),
    ...rivalsInWords(explanation),
  ];
  const request = explanation.prompt && [
    { heading: 'The user asked' },
    { text: requestInWords(explanation.prompt, PROMPT_LENGTH) },
  ];
  return [...sentences.map((text) => ({ text })), ...(request ?? []), ...neighbours(explanation)];
}

export function explanationBlocks(explanation: Explanation, storeOptions: string): Block[] {
  const { id, verdict, evidence, rivals, meant_server } = explanation.call;
  const findings = [...evidence, ...explanation.anomalies].map(({ kind, message }) => ({
    text: `${message} (${kind})`,
  }));
  const label = `mcp-attrib label ${shellWord(id)}`;
  const steps = [
    { text: 'If it went to the right server:', command: `${label} right${storeOptions}` },
    {
      text: 'If it did not:',
      command: `${label} wrong --meant ${shellWord(meant_server ?? rivals[0] ?? 'SERVER')}${storeOptions}`,
    },
  ];
  return [
    { heading: `Call ${id}` },
    ...factBlocks(explanation),
    { heading: `Verdict: ${verdict}` },
    { text: verdictInWords(explanation) },
    ...(findings.length > 0 ? [{ items: findings }] : []),
    ...(verdict === 'undecided' || verdict === 'suspect' ? [{ items: steps }] : []),
  ];
}
