// Reads all of a conversation's requests for `judge`. One that led to no call can still say where later calls belong.
import { statSync } from 'node:fs';
import { Cache } from '../../base/cache.ts';
import { configuredServers } from '../../configs/configured.ts';
import type { CallRecord } from '../../model/call.ts';
import type { UserRequest } from '../../model/judgement.ts';
import { MASKING_WINDOW } from '../../model/privacy/mask.ts';
import { summarizeProse } from '../../model/privacy/prose.ts';
import { type Transcript, withTranscript } from './files/open.ts';
import type { Listener } from './format.ts';
import { promptOf } from './prompt.ts';
import { afterEntering, type ReadState } from './read-state.ts';

const HEAD_LENGTH = 2500;
const TAIL_LENGTH = 1500;
const CACHED_FILES = 8;

type RawRequest = UserRequest & { conversation?: string };

function findRequests(transcript: Transcript): RawRequest[] {
  const requests: RawRequest[] = [];
  let state: ReadState = {
    conversation: transcript.format.readSurroundings?.(transcript.file) ?? {},
    history: '',
  };
  let offset = 0;
  const ignore = () => {};
  const listener: Listener = {
    get conversation() {
      return state.conversation;
    },
    enter(conversation) {
      state = afterEntering(state, conversation);
    },
    prompt(text) {
      const { id, subagent } = state.conversation;
      if (text.trim() !== '' && !subagent)
        requests.push({ at: promptOf(text, offset).at, text, conversation: id });
    },
    note: ignore,
    toolList: ignore,
    call: ignore,
    rename: ignore,
    end: ignore,
  };
  for (const { at, records = [] } of transcript.entries(0)) {
    offset = at;
    try {
      for (const record of records) transcript.format.read(record, listener);
    } catch {
      // The import skipped this record too, and reported it.
    }
  }
  return requests;
}

function readRawRequests(file: string): RawRequest[] {
  try {
    return (statSync(file).isFile() && withTranscript(file, findRequests)) || [];
  } catch {
    return [];
  }
}

/** What is asked often follows a long paste, so both ends are kept. Masking sees far past each cut. */
function maskRequest(text: string, known: string[]): string {
  const head = summarizeProse(text.slice(0, MASKING_WINDOW), known);
  const isWhole = text.length <= MASKING_WINDOW;
  if (isWhole && head.length <= HEAD_LENGTH + TAIL_LENGTH) return head;
  const tail = isWhole ? head : summarizeProse(text.slice(-MASKING_WINDOW), known);
  return `${head.slice(0, HEAD_LENGTH)} […] ${tail.slice(-TAIL_LENGTH)}`;
}

/** Returns a function that gives the requests of a call's conversation in order, or none if its transcript is gone. */
export function requestReader(): (call: CallRecord) => UserRequest[] {
  const files = new Cache<RawRequest[]>(CACHED_FILES);
  const secrets = new Cache<string[]>();
  return ({ prompt, project }) => {
    if (!prompt) return [];
    const all = files.get(prompt.file, () => readRawRequests(prompt.file));
    const own = all.find(({ at }) => at === String(prompt.at));
    if (!own) return [];
    const known = secrets.get(project ?? '', () =>
      configuredServers({ cwd: project }).flatMap((server) => server.secrets),
    );
    // A file without ids may hold many chats, so there only the call's own request is known to belong.
    const requests = own.conversation
      ? all.filter(({ conversation }) => conversation === own.conversation)
      : [own];
    return requests.map(({ at, text }) => ({ at, text: maskRequest(text, known) }));
  };
}
