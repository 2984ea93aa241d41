// The user's request is never copied into the store. A call keeps only the words in it that refer to servers, and a
// pointer into the transcript, which `explain` follows.
import { statSync } from 'node:fs';
import { findRequestWords, isAssent } from '../../analysis/signs/request-words.ts';
import { configuredServers } from '../../configs/configured.ts';
import type { CallRecord, PromptPointer } from '../../model/call.ts';
import { withinWindow } from '../../model/privacy/mask.ts';
import { summarizeProse } from '../../model/privacy/prose.ts';
import type { ServerNotes } from '../../model/server-notes.ts';
import { type Transcript, withTranscript } from './files/open.ts';
import { digestOfText } from './ids.ts';
import { promptListener } from './prompt-listener.ts';

const MAX_PROMPT_LENGTH = 100_000;
const MAX_LEAD_UP = 4;
const ASCII_RUN = /[!-~]+/g;
const PATH_OR_ADDRESS = /[/\\]|\w@\w/;

const escaped = (word: string) => word.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&');

function wholeWord(server: string): RegExp {
  const words = server
    .split(/[\s_.-]+/)
    .filter(Boolean)
    .map(escaped);
  // A dot within a word makes it a host or a file, and a hyphen makes it another name.
  return new RegExp(`(?<![\\wÀ-ɏ.]|\\w-)${words.join('[\\s_.-]')}(?![\\wÀ-ɏ]|[.-]\\w)`, 'gi');
}

/** The servers that a request names as whole words, outside paths and URLs. */
export function serversNamedIn(text: string, servers: Iterable<string>): string[] {
  let rest = text.replace(ASCII_RUN, (run) => (PATH_OR_ADDRESS.test(run) ? '/' : run));
  const named: string[] = [];
  const blanked = new Set<string>();
  // The longest goes first, so that "github work" names github-work and not github as well.
  for (const server of [...new Set(servers)].sort((a, b) => b.length - a.length)) {
    if (server.length > 200 || !/[\p{L}\d]/u.test(server)) continue;
    const pattern = wholeWord(server);
    const without = rest.replace(pattern, '/');
    const spelling = pattern.source.toLowerCase();
    if (without === rest && !blanked.has(spelling)) continue;
    named.push(server);
    blanked.add(spelling);
    rest = without;
  }
  return named.sort();
}

export interface Prompt {
  text: string;
  /** The offset of its record, and a digest that tells whether that still holds it. */
  at: string;
  /** The requests that this one only agrees to, oldest first. */
  leadUp?: Prompt[];
}

export const promptOf = (text: string, offset: number): Prompt => ({
  text: text.slice(0, MAX_PROMPT_LENGTH),
  at: `${offset}:${digestOfText(text).slice(-6)}`,
});

/** The requests that a new one continues: none, unless it is a mere "yes, go ahead". */
export function leadUpTo(text: string, previous: Prompt | undefined): Prompt[] {
  if (!previous || !isAssent(text)) return [];
  const { leadUp = [], ...last } = previous;
  return [...leadUp, last].slice(-MAX_LEAD_UP);
}

/** What a call keeps of its request. */
export function toPointer(
  prompt: Prompt,
  file: string,
  servers: string[],
  notes: ServerNotes,
): PromptPointer {
  const requests = [...(prompt.leadUp ?? []), prompt].map(({ text }) => text);
  return {
    servers: serversNamedIn(prompt.text, servers),
    ...findRequestWords(requests, servers, notes),
    file,
    at: prompt.at,
  };
}

/** The request that the pointer `at` leads to, if the transcript still holds it. */
export function findPrompt(transcript: Transcript, at: string | undefined): Prompt | undefined {
  const [, start, check] = /^(\d+)(:\w+)$/.exec(at ?? '') ?? [];
  if (!check) return undefined;
  const offset = Number(start);
  let found: Prompt | undefined;
  const listener = promptListener((text) => {
    const prompt = promptOf(text, offset);
    if (prompt.at === at) found = prompt;
  });
  // Only a file of lines keeps its offsets as it grows.
  const seeks = transcript.layout === 'lines';
  for (const { records = [] } of transcript.entries(seeks ? offset : 0)) {
    for (const record of records) transcript.format.read(record, listener);
    if (found || seeks) break;
  }
  return found;
}

/** The masked request behind an imported call, if its transcript is still there and still holds it. */
export async function readPrompt({ prompt, project }: CallRecord): Promise<string | undefined> {
  try {
    if (!prompt || !statSync(prompt.file).isFile()) return undefined;
    const text = withTranscript(prompt.file, (transcript) => findPrompt(transcript, String(prompt.at)))?.text;
    if (!text) return undefined;
    const known = configuredServers({ cwd: project }).flatMap(({ secrets }) => secrets);
    return withinWindow(text, (part) => summarizeProse(part, known));
  } catch {
    return undefined;
  }
}
