// A setup with two servers that really collide, and with names past the client's limit. The product must find what
// the client does wrong, and its advice must cure it. The client starts twice, and once more for each other cure.
import { beforeAll, describe, expect, test } from 'vitest';
import type { Adapter } from '../adapters/adapter.ts';
import { createMachine, type Machine } from '../sandbox/machine.ts';
import type { Server } from '../sandbox/servers.ts';
import { followAdvice } from './advice.ts';
import { needsAction, productOn } from './product.ts';
import { deliveries, expectedListing, listing, misnamed, play, type Run, rightDelivery } from './truth.ts';

/** With its key, one of these names passes 64 characters and the other passes 128. */
const LONG: Server = {
  name: 'quarterly-reporting-warehouse-for-the-whole-of-the-european-region-main',
  tools: ['run_daily', 'export_revenue_by_region_and_product_line_as_a_sheet'],
};

export function faultySetup(adapter: Adapter): void {
  const colliding = adapter.collidingServers.map(({ name }) => name).sort();
  const servers = [...adapter.collidingServers, LONG];
  const steps = servers.flatMap(({ name, tools }) => tools.map((tool) => ({ server: name, tool })));

  let machine: Machine;
  let product: ReturnType<typeof productOn>;
  let faulty: Run;
  let scan: Awaited<ReturnType<typeof product.scan>>;
  let report: Awaited<ReturnType<typeof product.report>>;

  /** The servers with a tool that the model could not reach. */
  const cutOff = () =>
    steps.filter((step) => !deliveries(faulty).includes(rightDelivery(step))).map(({ server }) => server);

  beforeAll(async () => {
    machine = await createMachine(adapter, servers);
    product = productOn(machine);
    await product.install();
    faulty = await play(machine, 'first', steps).catch((error) => {
      if (!adapter.collisionError?.test(error.message)) throw error;
      return { prompt: '', offered: [], calls: [] };
    });
    await product.importTranscripts();
    report = await product.report();
    scan = await product.scan();
  });

  test('the profile has the names that the model gets', () => {
    expect(misnamed(machine, faulty)).toEqual([]);
  });

  test('each call is listed once, under the server that really got it', async () => {
    expect(listing(machine, await product.calls())).toEqual(expectedListing(machine, faulty, () => true));
  });

  test('scan has an error for each server with a tool that the model cannot reach', () => {
    const blamed = scan.findings
      .filter(({ severity }) => severity === 'error')
      .flatMap(({ servers }) => servers);
    expect(blamed).toEqual(expect.arrayContaining(cutOff()));
    expect(scan.status).toBe(blamed.length > 0 ? 1 : 0);
  });

  describe.skipIf(colliding.length === 0)('the collision', () => {
    test('is real: a tool of one of the servers cannot be reached', () => {
      expect(cutOff().filter((server) => colliding.includes(server))).not.toEqual([]);
    });

    test('is found by scan', () => {
      const found = scan.findings.filter(({ kind }) => kind === 'collision');
      expect(found.map(({ servers }) => servers.toSorted())).toContainEqual(colliding);
    });

    test('is found by report', () => {
      const found = [
        ...report.collision_hits.map(({ calls_by_server }) => Object.keys(calls_by_server)),
        ...report.known_collisions.map(({ servers }) => servers),
      ];
      expect(found.map((servers) => servers.toSorted())).toContainEqual(colliding);
    });

    test("is cured by report's next step", async () => {
      const steps = report.attention
        .filter(({ kind }) => kind.endsWith('collision'))
        .map((item) => item.next_step);
      expect(steps).not.toEqual([]);
      const before = machine.readConfigs();
      try {
        for (const step of new Set<string>(steps)) {
          // Where the cure is an edit by hand, the next step is the scan that spells it out. That is tried below.
          if (step.startsWith('mcp-attrib scan')) {
            const { stdout } = await machine.run(['sh', '-c', `yes | ${step} --json`]);
            expect(JSON.parse(stdout).findings).toEqual(scan.findings);
            continue;
          }
          await followAdvice(machine, step);
          const { findings } = await product.scan();
          expect(findings.filter(({ kind, servers }) => kind === 'collision' && servers.length > 1)).toEqual(
            [],
          );
        }
      } finally {
        for (const [file, text] of Object.entries(before)) machine.write(file, text);
      }
    });
  });

  describe("after following each of scan's fixes", () => {
    let cured: Run;

    beforeAll(async () => {
      const fixes = new Map(scan.findings.filter(needsAction).map(({ fix, servers }) => [fix, servers]));
      for (const [fix, [server]] of fixes) await followAdvice(machine, fix, server);
      cured = await play(machine, 'second', steps);
    });

    test('every call reaches the server that it was meant for', () => {
      expect(deliveries(cured)).toEqual(steps.map(rightDelivery));
    });

    test('scan has nothing left to fix', async () => {
      const { status, findings } = await product.scan();
      expect(findings.filter(needsAction)).toEqual([]);
      expect(status).toBe(0);
    });

    test('doctor finds no problem', async () => {
      const { status, checks } = await product.doctor();
      expect(status, JSON.stringify(checks, null, 2)).toBe(0);
    });
  });
}
