import type { CallRecord } from '../model/call.ts';
import { namedIn } from '../model/resources.ts';
import { isUndoingTool, sqlIn } from '../model/writes.ts';

/** Whether a call deletes or closes something, and so may take an earlier write back. */
export function isUndoing({ tool_name, args_summary, outcome }: CallRecord): boolean {
  if (outcome !== 'ok' && outcome !== 'empty') return false;

  const closes = args_summary.state === 'closed' && /update|edit|write/i.test(tool_name);
  return (
    isUndoingTool(tool_name) ||
    closes ||
    /^\s*(?:delete\s+from|drop\s|rollback)/i.test(sqlIn(args_summary) ?? '')
  );
}

/** A deletion in another repo, file or table does not take a write back. */
export function mayUndo(undoing: CallRecord, write: CallRecord): boolean {
  const [removed, written] = [namedIn(undoing), namedIn(write)];
  return (
    removed.length === 0 || written.length === 0 || removed.some((resource) => written.includes(resource))
  );
}
