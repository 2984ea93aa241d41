// A simulated user and model. They alone know which server each call was meant for.
import { ODDS } from './world.mjs';

const ITEMS = 60;

function drawJob({ domain, dice, twins }, n) {
  const meant = Number(dice.chance(ODDS.meantForSecond));
  const isShared = dice.chance((twins && domain.sharedByTwins) || ODDS.placeIsShared);
  const places = isShared ? domain.shared : domain.places[meant];
  const kind = dice.pick(domain.jobs.flatMap((job) => Array(job.weight).fill(job)));
  const tool = Array.isArray(kind.tool) ? kind.tool[Number(twins)] : kind.tool;
  return { n, meant, kind, tool, place: places[dice.favourite(places.length)], item: dice.favourite(ITEMS) };
}

/** An ordinary mistake that has nothing to do with servers: an argument is left out, or has the wrong type. */
function withSlip(dice, args) {
  const key = dice.pick(Object.keys(args));
  const { [key]: value, ...rest } = args;
  return dice.chance(0.5) ? rest : { ...rest, [key]: typeof value === 'string' ? [value] : `${value}` };
}

/** One attempt at a job, with the retries that any model makes. Returns the calls made. */
async function attempt(run, job, { to, meant, schemaOf = to }) {
  const { dice, servers, host } = run;
  const args = job.kind.args(servers[schemaOf].catalog, job);
  const send = (given) => host.call({ job, tool: job.tool, args: given, to, meant });
  const calls = dice.chance(ODDS.slipInArguments) ? [await send(withSlip(dice, args))] : [];
  if (calls.length === 0 || calls[0].answer.isError) calls.push(await send(args));
  if (calls.at(-1).answer.outage && dice.chance(ODDS.retryAfterOutage)) calls.push(await send(args));
  return calls;
}

async function askBoth(run, job) {
  const { dice, servers, host } = run;
  const both = dice.chance(ODDS.promptNamesMeant);
  host.prompt(`Look up ${job.n} ${both ? `on ${servers[0].name} and ${servers[1].name}` : 'everywhere'}.`);
  const order = dice.chance(0.5) ? [0, 1] : [1, 0];
  const ask = (to) => attempt(run, job, { to, meant: to });
  // The answers are drawn as the calls go out, so only single calls can be sent together and stay repeatable.
  const once = (to) =>
    host.call({ job, tool: job.tool, args: job.kind.args(servers[to].catalog, job), to, meant: to });
  if (dice.chance(0.5)) await Promise.all(order.map(once));
  else for (const to of order) await ask(to);
}

async function correct(run, job, calls) {
  const { dice, servers, host } = run;
  const { answer, to } = calls.at(-1);
  const odds = answer.fruitless
    ? ODDS.redoAfterNothing
    : job.kind.writes && !answer.outage
      ? ODDS.noticeWrongWrite
      : 0;
  if (!dice.chance(odds)) return;
  const [tool, args] = (!answer.fruitless && job.kind.undo) || [];
  if (servers[to].tools.some(({ name }) => name === tool))
    await host.call({ job, tool, args: args(servers[to].catalog, job), to, meant: to });
  await attempt(run, job, { to: job.meant, meant: job.meant });
  for (const call of calls) call.redone = true;
}

/** One request of the user's, and all that the model does about it. */
export async function doJob(run, n) {
  const { dice, servers, host, scenario } = run;
  const job = drawJob(run, n);
  const { meant } = job;
  const canChoose = scenario.winner === undefined;
  if (canChoose && !job.kind.writes && dice.chance(scenario.fanOut ?? ODDS.fanOut)) return askBoth(run, job);

  const named = dice.chance(ODDS.promptNamesMeant);
  const inPassing = dice.chance(ODDS.promptNamesOtherInPassing);
  host.prompt(
    `Do job ${n}${named ? ` on ${servers[meant].name}` : ''}.${inPassing ? ` It came up while I was in ${servers[1 - meant].name}.` : ''}`,
  );
  const errs = scenario.modelErrs && dice.chance(named ? ODDS.wrongPickWhenNamed : ODDS.wrongPickOtherwise);
  // A flat host shows the model only the winner's schema, which it fills in correctly.
  const to = scenario.winner ?? (errs ? 1 - meant : meant);
  const schemaOf = errs && dice.chance(ODDS.keepsMeantSchema) ? meant : to;
  const calls = await attempt(run, job, { to, meant, schemaOf });
  for (const call of calls) call.named = named && !inPassing;

  if (errs) await correct(run, job, calls);
  else if (
    canChoose &&
    !job.kind.writes &&
    calls.at(-1).answer.outage &&
    dice.chance(ODDS.fallBackAfterOutage)
  )
    await attempt(run, job, { to: 1 - meant, meant: 1 - meant });
}
