// What really happened in a conversation, from the model's and the servers' own records. Facts are lines of text,
// so that a failed comparison is easy to read.
import { findClient } from '../../../src/model/clients/index.ts';
import { namerAmong } from '../../../src/model/collision.ts';
import type { Call } from '../model/model.ts';
import type { Machine } from '../sandbox/machine.ts';

export const UNRESOLVED = '(unresolved)';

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

export const qualified = ({ server, tool }) => `${server}/${tool}`;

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
    offered
      .filter(
        ({ server }) => naming.settles === 'numbers' || (adapter.numbersCutNames && server === tool.server),
      )
      .some((other) => other.name === predict(tool) && other.name === predict(other));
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

/** A client that ends the conversation at a refusal gives no answer. */
const isRefused = ({ adapter }: Machine, { answer }: Run['calls'][number]) =>
  answer === undefined || adapter.refusal?.test(answer);

/** The calls to a tool that the client did not have, as far as its transcript shows them. */
export function unknownToolCalls(machine: Machine, { calls }: Run) {
  const { isFramework, losesUnknownTools, profile } = machine.adapter;
  if (isFramework || losesUnknownTools) return [];
  const unknown = calls.filter((call) => call.received.length === 0 && !isRefused(machine, call));
  // A bare name that no server has does not say which server was meant.
  const { flat } = findClient(profile).naming;
  return flat ? unknown.map(({ name }) => ({ server: UNRESOLVED, tool: name })) : unknown;
}

/**
 * The lines that `calls` must have for a run. `isWrapped` says whether a wrapper saw what a server received.
 * A call that no server received has no id here, since some clients do not record its arguments.
 */
export function expectedListing(
  machine: Machine,
  run: Run,
  isWrapped: (server: string) => boolean,
): string[] {
  const { isFramework, losesErrors } = machine.adapter;
  const received = run.calls.flatMap(({ args, received: [arrival] }) => {
    if (!arrival || (isFramework && !isWrapped(arrival.server))) return [];
    const origin = isFramework ? 'wire' : isWrapped(arrival.server) ? 'both' : 'transcript';
    const outcome = origin === 'transcript' && losesErrors ? 'unknown' : args.isError ? 'error' : 'ok';
    return `${args.id} ${qualified(arrival)} ${outcome} ${origin}`;
  });
  const refused = run.calls.filter((call) => call.received.length === 0 && isRefused(machine, call));
  return [
    ...received,
    ...refused.map((call) => `undelivered ${qualified(call)} rejected transcript`),
    ...unknownToolCalls(machine, run).map((call) => `undelivered ${qualified(call)} error transcript`),
  ].sort();
}

/** The output of `calls --json` in the same form. */
export function listing(machine: Machine, calls): string[] {
  const received = machine.readReceivedCalls().map(({ id }) => id);
  return calls
    .map(({ args_summary: { id }, server_name, tool_name, outcome, origin }) =>
      [received.includes(id) ? id : 'undelivered', `${server_name}/${tool_name}`, outcome, origin].join(' '),
    )
    .sort();
}
