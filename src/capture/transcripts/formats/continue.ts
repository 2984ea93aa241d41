// Continue's sessions, which its command line and its editor extensions keep in one folder. They hold no times.
import { statSync } from 'node:fs';
import { dirname, join, parse } from 'node:path';
import { asObject, asString, type JsonObject } from '../../../base/json.ts';
import { wordSet } from '../../../base/words.ts';
import { continueFolder } from '../../../model/clients/continue.ts';
import { outcomeOfText } from '../../../model/outcome.ts';
import type { CallEnding, RawToolName, TranscriptFormat } from '../format.ts';
import { argsOf, failure, objectsIn, parseIfJson, pathOfUri, resultOf, textOf } from './content.ts';
import { readSideFile } from './side-file.ts';
import { parseTime } from './time.ts';

const WORDING = {
  rejected: /^This command has been disabled by security policy/,
  noSuchTool: /^(?:Error processing tool call: )?Tool \S+ not found/,
};
const BUILT_INTO_CLI = wordSet(`
  AskQuestion Bash CheckBackgroundJob Checklist Diff Edit Exit Fetch List MultiEdit Read ReportFailure Search
  Skills Status Subagent UploadArtifact Write`);

/** The editor notes which tool a name stood for. The command line keeps only the bare name. */
function nameOf(
  exposed: string,
  { uri, group, originalFunctionName }: JsonObject,
  isCli: boolean,
): RawToolName {
  if (textOf(uri).startsWith('mcp://'))
    return { exposed, server: asString(group), tool: asString(originalFunctionName), isMcp: true };
  return { exposed, isMcp: isCli ? !BUILT_INTO_CLI.has(exposed) : group ? false : undefined };
}

function endingOf({ status, output }: JsonObject, isCli: boolean): CallEnding | undefined {
  if (status === 'canceled') return { outcome: 'rejected' };
  const text = textOf(objectsIn(output).map(({ content = null }) => content));
  if (status === 'errored') return failure(resultOf(text), WORDING);
  if (status !== 'done') return undefined;
  if (!isCli) return { result: resultOf(text) };
  // The command line keeps a result's blocks as JSON text and drops its error flag, so a failure may read as fine.
  const blocks = parseIfJson(text);
  const isBlocks = Array.isArray(blocks) && blocks.every((block) => asObject(block).type);
  const result = resultOf(isBlocks ? blocks : text);
  return { result, outcome: outcomeOfText(result.text) === 'soft_error' ? undefined : 'unknown' };
}

export const continueSession: TranscriptFormat = {
  id: 'continue',
  title: 'Continue',
  client: 'continue-cli',
  locations: (machine) => [
    {
      path: join(continueFolder(machine), 'sessions'),
      pattern: /^\/(?!sessions\.json)[^/]+\.json$/,
    },
  ],

  readSurroundings(file) {
    const sessions = objectsIn(readSideFile(join(dirname(file), 'sessions.json')));
    const listed = sessions.find(({ sessionId }) => sessionId === parse(file).name);
    const { birthtimeMs, mtimeMs } = statSync(file);
    return { began: parseTime(listed?.dateCreated) ?? parseTime(Math.min(birthtimeMs || mtimeMs, mtimeMs)) };
  },

  recognises: ({ sessionId, history }) => typeof sessionId === 'string' && Array.isArray(history),

  read(record, listener) {
    if (record.history) {
      // The command line names its folder by a path, and an editor by a URI or not at all.
      const folder = textOf(record.workspaceDirectory);
      const isEditor = record.workspaceDirectory === '' || folder.includes('://');
      const project = isEditor ? pathOfUri(folder) : folder || undefined;
      listener.enter({ id: asString(record.sessionId), project, client: isEditor ? 'continue' : undefined });
    }
    const { role, content } = asObject(record.message);
    if (role === 'user') listener.prompt(textOf(content));
    const isCli = listener.conversation.client === 'continue-cli';
    for (const state of objectsIn(record.toolCallStates ?? [record.toolCallState ?? null])) {
      const { name, arguments: args } = asObject(asObject(state.toolCall).function);
      if (typeof name !== 'string' || state.status === 'generating') continue;
      listener.call({
        id: asString(state.toolCallId),
        name: nameOf(name, asObject(state.tool), isCli),
        ...argsOf(state.parsedArgs ?? args),
        ending: endingOf(state, isCli),
      });
    }
  },
};
