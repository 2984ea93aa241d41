import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { jsonLines } from '../../support/sandbox.ts';
import { mock, startWrapper, until } from '../../support/wrapper.ts';

const TOOLS = ['create_issue', 'get_issue', 'execute_sql'];

export const writeRules = (box, ...rules) => box.write('.mcp-attrib/rules.json', { rules });
export const turnGuardOn = (box) => box.write('.mcp-attrib/settings.json', { guard: 'ask' });
export const textOf = ({ result }) => result.content[0].text;

/** A wrapped mock whose client answers each question with `answer()`. Without `answer` it cannot be asked. */
export async function guarded(box, name, answer = undefined, client = 'claude-code') {
  const seen = join(box.home, `${name}.jsonl`);
  const wrapper = startWrapper(box, ['--name', name, '--', ...mock({ tools: TOOLS, seen })]);
  const questions = [];
  createInterface({ input: wrapper.child.stdout }).on('line', (line) => {
    const message = JSON.parse(line);
    if (message.method !== 'elicitation/create') return;
    questions.push(message);
    const response = answer();
    if (response) wrapper.send({ id: message.id, ...response });
  });
  const capabilities = answer ? { elicitation: {} } : {};
  await wrapper.request('initialize', {
    protocolVersion: '2025-06-18',
    capabilities,
    clientInfo: { name: client },
  });
  await wrapper.request('tools/list', {});
  const messages = () => jsonLines(readFileSync(seen, 'utf8'));
  return {
    ...wrapper,
    questions,
    messages,
    received: () => messages().filter(({ method }) => method === 'tools/call'),
  };
}

export const accept = () => ({ result: { action: 'accept', content: { send: true } } });
export const decline = () => ({ result: { action: 'decline' } });

export const indexerToFinish = (box) =>
  until(
    () => ['sync-requested', 'indexer.json'].every((name) => !existsSync(join(box.store, 'private', name))),
    'the indexer to finish',
  );
