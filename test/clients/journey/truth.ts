// What really happened in a conversation, from the model's and the servers' own records. Facts are lines of text,
// so that a failed comparison is easy to read.
import { findClient } from '../../../src/clients/index.ts';
import { namerAmong } from '../../../src/collisions/predicate.ts';
import type { Call } from '../model/model.ts';
import type { Machine } from '../sandbox/machine.ts';

export type Step = Omit<Call, 'args'> & { fails?: boolean };
export type Run = Awaited<ReturnType<typeof play>>;

/** The request and the arguments name no server, which would count as a sign of where a call was meant to go. */
export async function play(machine: Machine, label: string, steps: Step[]) {
  const prompt = `Go through my list for the ${label} time`;
  const calls = steps.map(({ fails, ...call }, index) => ({
    ...call,
    args: { id: `${label}-${index}`, ...(fails && { isError: true }) },
  }));
  const { offered, made } = await machine.converse(prompt, calls);
  const received = machine.readReceivedCalls();
  return {
    prompt,
    offered,
    calls: made.map((call) => ({ ...call, received: received.filter(({ id }) => id === call.args.id) })),
  };
}

const qualified = ({ server, tool }) => `${server}/${tool}`;

/** Whose tools the model was offered, under whatever names. */
export const offeredTools = ({ offered }: Run) => offered.map(qualified).sort();

export const offeredNames = ({ offered }: Run) =>
  offered.map((each) => `${qualified(each)} as ${each.name}`).sort();

/** The offered tools whose name the client's profile gets wrong. `scanned` is from `scan --json`, for its prefixes. */
export function misnamed({ servers, adapter }: Machine, { offered }: Run, scanned = []): string[] {
  const { naming } = findClient(adapter.profile);
  const offerings = servers.map(({ name, tools }) => ({
    name,
    prefix: scanned.find((server) => server.name === name)?.prefix,
    tools: tools.map((tool) => ({ name: tool })),
  }));
  const nameFor = namerAmong(offerings, naming);
  const predict = ({ server, tool }) =>
    nameFor({ server: offerings.find(({ name }) => name === server), tool: { name: tool } });
  // Where a client numbers equal names, one tool keeps the name, and no profile can say which.
  const isNumbered = (tool) =>
    naming.settles === 'numbers' &&
    offered.some((other) => other.name === predict(tool) && other.name === predict(other));
  return offered
    .filter((tool) => tool.name !== predict(tool) && !isNumbered(tool))
    .map((tool) => `${qualified(tool)} is ${tool.name}, not ${predict(tool)}`);
}

/** Where each call arrived. */
export const deliveries = ({ calls }: Run) =>
  calls.map(
    (call) => `${qualified(call)} reached ${call.received.map(qualified).join(' and ') || 'nothing'}`,
  );

/** Where a step should arrive: at its own server, unless its tool is denied or invented. */
export const rightDelivery = (step: Step) =>
  `${qualified(step)} reached ${step.insist ? 'nothing' : qualified(step)}`;

/** The lines that `calls` must have for a run. `isWrapped` says whether a wrapper saw what a server received. */
export function expectedListing({ adapter }: Machine, run: Run, isWrapped: (server: string) => boolean) {
  const lines = run.calls.flatMap((call) => {
    const { id, isError } = call.args;
    const [arrival] = call.received;
    const isOnWire = arrival && isWrapped(arrival.server);
    if (adapter.isFramework && !isOnWire) return [];
    if (arrival) {
      const outcome = !isOnWire && adapter.losesErrors ? 'unknown' : isError ? 'error' : 'ok';
      const origin = adapter.isFramework ? 'wire' : isOnWire ? 'both' : 'transcript';
      return `${id} ${qualified(arrival)} ${outcome} ${origin}`;
    }
    // A client that ends the conversation at a refusal gives no answer.
    const isRefused = call.answer === undefined || adapter.refusal?.test(call.answer);
    if (!isRefused && adapter.losesUnknownTools) return [];
    return `${id} ${qualified(call)} ${isRefused ? 'rejected' : 'error'} transcript`;
  });
  return lines.sort();
}

/** The output of `calls --json` in the same form. */
export const listing = (calls): string[] =>
  calls
    .map(
      (call) =>
        `${call.args_summary.id} ${call.server_name}/${call.tool_name} ${call.outcome} ${call.origin}`,
    )
    .sort();
