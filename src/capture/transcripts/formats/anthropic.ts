import { asString, type JsonObject } from '../../../base/json.ts';
import type { Listener } from '../format.ts';
import { objectsIn, resultOf } from './content.ts';

/** The calls and results in a message of Anthropic's API. */
export function readAnthropic(message: JsonObject, listener: Listener): void {
  for (const block of objectsIn(message.content)) {
    const [id, tool, server] = [block.id, block.name, block.server_name].map(asString);
    if (block.type === 'tool_use' && tool) listener.call({ id, name: { exposed: tool }, args: block.input });
    else if (block.type === 'mcp_tool_use' && server)
      listener.call({ id, name: { server, tool }, args: block.input });
    else if (block.type === 'tool_result' || block.type === 'mcp_tool_result') {
      listener.end(asString(block.tool_use_id), () => ({
        result: resultOf(block.content, block.is_error === true),
      }));
    }
  }
}
