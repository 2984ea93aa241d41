// A request is never copied into the store. A call keeps a pointer, which is followed here.
import { statSync } from 'node:fs';
import { configuredServers } from '../../configs/configured.ts';
import type { CallRecord } from '../../model/call.ts';
import { withinWindow } from '../../model/privacy/mask.ts';
import { summarizeProse } from '../../model/privacy/prose.ts';
import { type Transcript, withTranscript } from './files/open.ts';
import type { Listener } from './format.ts';
import { digestOfText } from './ids.ts';

const MAX_PROMPT_LENGTH = 100_000;

export interface Prompt {
  text: string;
  /** The offset of its record, and a digest that tells whether that still holds it. */
  at: string;
}

export const promptOf = (text: string, offset: number): Prompt => ({
  text: text.slice(0, MAX_PROMPT_LENGTH),
  at: `${offset}:${digestOfText(text).slice(-6)}`,
});

export function promptAt(transcript: Transcript, at: string | undefined): Prompt | undefined {
  const [, start, check] = /^(\d+)(:\w+)$/.exec(at ?? '') ?? [];
  if (!check) return undefined;
  const offset = Number(start);
  let found: Prompt | undefined;
  const ignore = () => {};
  const listener: Listener = {
    setting: {},
    enter: ignore,
    note: ignore,
    toolList: ignore,
    call: ignore,
    rename: ignore,
    end: ignore,
    prompt(text) {
      const prompt = promptOf(text, offset);
      if (prompt.at === at) found = prompt;
    },
  };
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
    const text = withTranscript(prompt.file, (transcript) => promptAt(transcript, String(prompt.at)))?.text;
    if (!text) return undefined;
    const known = configuredServers({ cwd: project }).flatMap(({ secrets }) => secrets);
    return withinWindow(text, (part) => summarizeProse(part, known));
  } catch {
    return undefined;
  }
}
