// A setup with nothing wrong in it, and with rules that deny some tools. The product must change nothing that the
// client allows, list what happened, and raise no alarm. The client starts three times.
import { beforeAll, describe, expect, test } from 'vitest';
import type { Adapter, SafeServer } from '../adapters/adapter.ts';
import { createMachine, type Machine } from '../sandbox/machine.ts';
import { needsAction, productOn } from './product.ts';
import {
  deliveries,
  expectedListing,
  listing,
  misnamed,
  offeredNames,
  offeredTools,
  play,
  qualified,
  type Run,
  rightDelivery,
  UNRESOLVED,
  unknownToolCalls,
} from './truth.ts';

const DOTTED: SafeServer = { name: 'docs.example', tools: ['pages.lookup'] };
const REMOTE: SafeServer = { name: 'web', tools: ['ping'], remote: true };

export function safeSetup(adapter: Adapter): void {
  const common = [DOTTED, REMOTE].filter(({ name }) => !adapter.safeServers.some((own) => own.name === name));
  const servers = [...common, ...adapter.safeServers];
  const restricted = servers.filter(({ denied }) => denied);
  // Some clients give up after a few failures in a row, and one at the first refusal.
  const steps = [
    { server: 'work', tool: 'find_notes', fails: true },
    ...servers.filter(({ denied }) => !denied).map(({ name, tools }) => ({ server: name, tool: tools[0] })),
    { server: 'work', tool: 'invented_tool', insist: true },
    ...restricted.flatMap(({ name: server, tools, denied }) => [
      { server, tool: tools[0] },
      { server, tool: denied, insist: true },
    ]),
  ];

  let machine: Machine;
  let product: ReturnType<typeof productOn>;
  let bare: Run;
  /** The lines that `calls` must have by now. */
  const expected: string[] = [];

  const isWrapped = (server: string) =>
    !servers.find(({ name }) => name === server).mayStayUnwrapped ||
    JSON.stringify(machine.readEntries()[server]).includes('"wrap"');

  beforeAll(async () => {
    machine = await createMachine(adapter, servers);
    product = productOn(machine);
    await adapter.restrict?.(machine);
    bare = await play(machine, 'first', steps);
    expected.push(...expectedListing(machine, bare, () => false));
  });

  describe('before install', () => {
    test('the client runs every allowed call, and no denied one', () => {
      expect(deliveries(bare)).toEqual(steps.map(rightDelivery));
    });

    test('the profile has the names that the model gets', () => {
      expect(misnamed(machine, bare)).toEqual([]);
    });

    test('scan finds every server, and nothing to fix', async () => {
      const scan = await product.scan();
      expect(scan.findings.filter(needsAction)).toEqual([]);
      expect(scan.servers.map(({ name }) => name)).toEqual(
        expect.arrayContaining(servers.map(({ name }) => name)),
      );
      expect(scan.status).toBe(0);
    });

    test('uninstall restores every byte, also after a prefix', async () => {
      const before = machine.readConfigs();
      await product.install();
      expect(machine.readConfigs()).not.toEqual(before);
      await product.tryInstall('--prefix', 'all');
      await product.uninstall();
      expect(machine.readConfigs()).toEqual(before);
    });
  });

  describe('after install --on-collision block', () => {
    let wrapped: Run;
    let calls: Awaited<ReturnType<typeof product.calls>>;

    beforeAll(async () => {
      await productOn(machine, { nameClient: false }).install('--on-collision', 'block');
      wrapped = await play(machine, 'second', steps);
      expected.push(...expectedListing(machine, wrapped, isWrapped));
      await product.importTranscripts();
      calls = await product.calls();
    });

    test('the model is offered the same tools under the same names', () => {
      expect(offeredNames(wrapped)).toEqual(offeredNames(bare));
    });

    test('no right call is blocked, and no denied call runs', () => {
      expect(deliveries(wrapped)).toEqual(deliveries(bare));
    });

    test('each call is listed once, with its server and outcome', () => {
      expect(listing(machine, calls)).toEqual(expected.toSorted());
    });

    test.skipIf(adapter.isFramework)('explain gives the request that led to a call', async () => {
      for (const { prompt, calls: made } of [bare, wrapped]) {
        const { id } = calls.find(({ args_summary }) => args_summary.id === made[1].args.id);
        expect((await product.explain(id)).prompt?.text).toBe(prompt);
      }
    });

    test('report names the calls to unknown tools, and raises no other alarm', async () => {
      const { attention, collision_hits, known_collisions, coverage } = await product.report();
      const alarms = attention.map(({ kind, server_name: server, tool_name: tool, message }) =>
        kind === 'unknown_tool' ? qualified({ server, tool }) : message,
      );
      expect(alarms.sort()).toEqual(unknownToolCalls(machine, wrapped).map(qualified).sort());
      expect([...collision_hits, ...known_collisions]).toEqual([]);
      const serverless = expected.filter((line) => line.includes(UNRESOLVED)).length;
      expect(coverage.unresolved_servers).toEqual(
        serverless > 0 ? [{ server_name: UNRESOLVED, candidates: [], calls: serverless }] : [],
      );
    });

    test('doctor finds no problem', async () => {
      const { status, checks } = await product.doctor();
      expect(status, JSON.stringify(checks, null, 2)).toBe(0);
    });
  });

  describe.skipIf(adapter.refusesToolPrefix)(
    'after --prefix all, and a tool_prefix on each server with a rule',
    () => {
      let prefixed: Run;

      beforeAll(async () => {
        await product.tryInstall('--prefix', 'all');
        // `--prefix all` leaves most servers as they are. An explicit prefix must be applied or refused.
        for (const { name } of [{ name: 'work' }, ...restricted]) {
          machine.editEntries((entries) => Object.assign(entries[name], { tool_prefix: `${name}_` }));
          if (await product.tryInstall('--server', name)) continue;
          machine.editEntries((entries) => delete entries[name].tool_prefix);
        }
        prefixed = await play(machine, 'third', steps);
        expected.push(...expectedListing(machine, prefixed, isWrapped));
      });

      test('the model is offered the same tools', () => {
        expect(offeredTools(prefixed)).toEqual(offeredTools(bare));
      });

      test('no rule is lifted', () => {
        expect(deliveries(prefixed)).toEqual(deliveries(bare));
      });

      test('the profile has the prefixed names that the model gets', async () => {
        const scan = await product.scan();
        expect(scan.servers).toContainEqual(expect.objectContaining({ name: 'work', prefix: 'work_' }));
        expect(misnamed(machine, prefixed, scan.servers)).toEqual([]);
      });

      test('each call is listed once, under the name that its server has for the tool', async () => {
        await product.importTranscripts();
        expect(listing(machine, await product.calls())).toEqual(expected.toSorted());
      });
    },
  );
}
