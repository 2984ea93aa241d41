// A model that makes the calls of a script, one at a time, and records what it was offered and what it got back.
// That record is the truth about what a client showed.
import { randomBytes } from 'node:crypto';
import type { ServerResponse } from 'node:http';
import { anthropic } from './anthropic.ts';
import type { Api, Reply } from './api.ts';
import { chat } from './chat.ts';
import { gemini } from './gemini.ts';
import { responses } from './responses.ts';

const APIS = { anthropic, chat, gemini, responses };

export interface Call {
  server: string;
  tool: string;
  /** `id` is unique, so that the call can be found in every record. */
  args: { id: string; isError?: boolean };
  /** If the tool is not offered, the model guesses its name from the server's other tools. */
  insist?: boolean;
}

export interface Script {
  api: keyof typeof APIS;
  prompt: string;
  calls: Call[];
  /** The model makes no call, says this to every request, and keeps each in `received`. */
  answer?: string;
}

interface OfferedTool {
  server: string;
  tool: string;
  /** What the client calls it. */
  name: string;
}

export interface Conversation {
  offered: OfferedTool[];
  made: (Call & { name: string; answer?: string })[];
  /** Whether the client let the model make its last call. */
  finished: boolean;
  received?: object[];
}

/** A client may rename a tool in any way, so the model knows a tool by its description. */
export const describeTool = (server: string, tool: string) => `<${server}/${tool}>`;

function identify({ name, description = '' }): OfferedTool[] {
  const [, server, tool] = /<([\w. -]+)\/([\w.]+)>/.exec(description) ?? [];
  return server && description.length < 1000 ? [{ server, tool, name }] : [];
}

function nameFor({ server, tool, insist }: Call, offered: OfferedTool[]): string | undefined {
  const siblings = offered.filter((each) => each.server === server);
  const exact = siblings.find((each) => each.tool === tool);
  if (exact || !insist) return exact?.name;
  const sibling = siblings.find((each) => each.name.endsWith(each.tool));
  return sibling && sibling.name.slice(0, -sibling.tool.length) + tool;
}

function send(response: ServerResponse, reply: Reply): void {
  if ('json' in reply) {
    response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(reply.json));
    return;
  }
  const events = reply.events.map(
    (event) => `${event.type ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`,
  );
  response.writeHead(200, { 'content-type': 'text/event-stream' }).end(events.join('') + (reply.end ?? ''));
}

export function scriptedModel(script: Script) {
  const api: Api = APIS[script.api];
  const waiting = [...script.calls];
  const conversation: Conversation = { offered: [], made: [], finished: false };
  let hasSaidDone = false;

  function reply(request): Reply {
    if (script.answer) {
      conversation.received = [...(conversation.received ?? []), request];
      return api.say(request, script.answer);
    }
    const discovery = api.discover?.(request);
    if (discovery) return discovery;
    const offered = api.tools(request).flatMap(identify);
    // A client also asks for things of its own, such as a title, and offers no server's tools for those.
    if (offered.length === 0 || hasSaidDone) return api.say(request, 'Done.');

    conversation.offered = offered;
    const previous = conversation.made.at(-1);
    if (previous) previous.answer = JSON.stringify(api.lastResult(request));
    for (let call = waiting.shift(); call; call = waiting.shift()) {
      const name = nameFor(call, offered);
      if (!name) continue;
      conversation.made.push({ ...call, name });
      conversation.finished = waiting.length === 0;
      return api.call(request, { id: `A${randomBytes(12).toString('hex').slice(1)}`, name, args: call.args });
    }
    conversation.finished = true;
    hasSaidDone = true;
    return api.say(request, 'Done.');
  }

  return {
    conversation,
    /** Returns false for a request that is not for the model. */
    answer(url: string, body: string, response: ServerResponse): boolean {
      if (!api.path.test(url)) return false;
      send(response, reply({ url, ...JSON.parse(body) }));
      return true;
    },
  };
}
