import { asObject, asString, isObject } from '../../../base/json.ts';
import type { TranscriptFormat } from '../format.ts';
import { endingOfItem, nameOfItem } from './codex.ts';
import { argsOf, textOf } from './content.ts';

/** The output of `codex exec --json`, which has no times and counts its ids from zero on every run. */
export const codexExec: TranscriptFormat = {
  id: 'codex-exec',
  title: 'Codex exec',
  client: 'codex',
  copyOf: 'codex',

  recognises: ({ type, item }) =>
    type === 'thread.started' || ((type === 'item.started' || type === 'item.completed') && isObject(item)),

  read(record, listener) {
    if (record.type === 'thread.started') listener.enter({ id: asString(record.thread_id) });
    const item = asObject(record.item);
    const completed = record.type === 'item.completed';
    if (completed && item.text) listener.note(textOf(item.text));
    if (item.type !== 'mcp_tool_call' || typeof item.server !== 'string' || typeof item.tool !== 'string')
      return;
    listener.call({
      id: asString(item.id),
      name: nameOfItem(item.server, item.tool),
      ...argsOf(item.arguments),
      ending: completed ? endingOfItem(item) : undefined,
      continues: record.type !== 'item.started',
    });
  },
};
