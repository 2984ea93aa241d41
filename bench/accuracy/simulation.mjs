// One seeded run: calls go through real wrappers, and the real commands judge them.
import { domains } from './domains.mjs';
import { Host } from './host.mjs';
import { doJob } from './model.mjs';
import { Product } from './product.mjs';
import { Dice } from './world.mjs';

const JOBS = 150;

export const scenarios = [
  { title: 'Flat host, first wins', winner: 0 },
  { title: 'Flat host, last wins', winner: 1 },
  { title: 'Twins on a flat host', winner: 0, twins: true },
  { title: 'Model picks wrongly', modelErrs: true },
  { title: 'Twins, model picks wrongly', modelErrs: true, twins: true },
  { title: 'Twins, client misdelivers', misdelivers: true, twins: true },
  { title: 'Fan-out, no misroutes', fanOut: 0.3 },
];

/** What a misroute changed in the data that the product is given. It is defined without the detectors. */
function tracesOf({ answer, redone, named, to, reached }, withTranscript) {
  const traces = {
    result: answer.fruitless,
    redo: redone,
    prompt: withTranscript && named,
    address: withTranscript && to !== reached,
  };
  return Object.keys(traces).filter((kind) => traces[kind]);
}

async function play(product, run) {
  const client = run.scenario.winner === undefined ? 'claude-code' : 'flat';
  const wrappers = await Promise.all(run.servers.map(({ name, tools }) => product.wrap(name, tools, client)));
  const host = new Host(run, wrappers);
  try {
    for (let n = 1; n <= JOBS; n++) await doJob({ ...run, host }, n);
  } finally {
    await Promise.all(wrappers.map((wrapper) => wrapper.close()));
  }
  return host;
}

export async function simulate(scenario, seed, catalogs) {
  const product = new Product();
  const domain = domains[seed % domains.length];
  const twins = scenario.twins ?? false;
  const servers = (twins ? domain.twins : domain.rivals).map(([name, catalog]) => ({
    name,
    catalog,
    tools: catalogs.find(({ server }) => server === catalog).tools,
  }));
  // A flat host's messages carry no times, so only ids can join them. Half the other runs join by time.
  const sendsIds = scenario.winner !== undefined || Math.floor(seed / domains.length) % 2 === 0;
  const dice = new Dice(`${scenario.title} ${seed}`);
  try {
    const host = await play(product, {
      scenario,
      domain,
      twins,
      servers,
      sendsIds,
      dice,
      home: product.home,
    });
    const truthOf = ({ request_id }) => host.calls[Number(request_id) - 1];
    const isMisrouted = (call) => call !== undefined && call.reached !== call.meant;
    const contested = host.calls.filter(({ tool, reached }) =>
      servers[1 - reached].tools.some(({ name }) => name === tool),
    );
    const trueRate = contested.filter(isMisrouted).length / contested.length;
    const holds = (low, high) => low <= trueRate && trueRate <= high;

    const judge = async (withTranscript) => {
      const calls = (await product.lines('calls')).map((call) => {
        const truth = truthOf(call);
        const misrouted = isMisrouted(truth);
        const traces = misrouted ? tracesOf(truth, withTranscript) : [];
        return { ...call, misrouted, traces, countedTwice: !truth };
      });
      const { rate_low, rate_high } = await product.rate();
      return { calls, bounded: holds(rate_low, rate_high) };
    };
    const wire = await judge(false);
    await product.run(['import', product.write('transcript.jsonl', host.transcript)]);
    const joined = await judge(true);

    // Only now does any truth reach the product, as a user's answers in a review.
    const keys = (await product.lines('review')).map((call) => (isMisrouted(truthOf(call)) ? 'w' : 'r'));
    await product.run(['review'], keys.join(''));
    const { rate_low, rate_high, estimate } = await product.rate();
    return {
      scenario,
      wire,
      joined,
      bounded: wire.bounded && joined.bounded && holds(rate_low, rate_high),
      covered: holds(estimate.low, estimate.high),
    };
  } finally {
    product.remove();
  }
}
