// A hosted server that `install` does not wrap, beside one that it does. The client's hook must log the calls to
// both as they are made, and must not get in the way once the product is gone. The client starts twice.
import { readFileSync, writeFileSync } from 'node:fs';
import { beforeAll, expect, test } from 'vitest';
import { findClient } from '../../../src/model/clients/index.ts';
import { jsonLines } from '../../support/sandbox.ts';
import type { Adapter } from '../adapters/adapter.ts';
import { createMachine, type Machine } from '../sandbox/machine.ts';
import { readReceivedMessages, type Server } from '../sandbox/servers.ts';
import { productOn } from './product.ts';
import { deliveries, expectedListing, listing, play, type Run, rightDelivery } from './truth.ts';

const HOSTED: Server = { name: 'hosted', tools: ['open_ticket', 'find_tickets'], remote: true, isOpen: true };
const LOCAL: Server = { name: 'local', tools: ['save_note'] };
const STEPS = [
  { server: 'hosted', tool: 'open_ticket' },
  { server: 'hosted', tool: 'find_tickets', fails: true },
  { server: 'local', tool: 'save_note' },
];

export function hookedSetup(adapter: Adapter): void {
  let machine: Machine;
  let product: ReturnType<typeof productOn>;
  let greetings: unknown[];
  let run: Run;

  beforeAll(async () => {
    machine = await createMachine(adapter, [HOSTED, LOCAL]);
    product = productOn(machine);
    await product.install();
    greetings = readReceivedMessages(machine.path('servers'), HOSTED);
    run = await play(machine, 'first', STEPS);
  });

  test('install leaves the hosted server as it is, and does not contact it', () => {
    expect(JSON.stringify(machine.readEntries().hosted)).not.toContain('"wrap"');
    expect(greetings).toEqual([]);
  });

  test('every call reaches its server', () => {
    expect(deliveries(run)).toEqual(STEPS.map(rightDelivery));
  });

  test('grep finds each call with its server, before any other command has run', async () => {
    for (const { args, server, tool } of run.calls) {
      const found = await machine.succeed(['grep', '-rh', args.id, machine.path('home/.mcp-attrib/calls')]);
      expect(jsonLines(found)).toContainEqual(
        expect.objectContaining({ source: 'hook', server_name: server, tool_name: tool }),
      );
    }
  });

  test('report counts each call once, with its outcome and with no import', async () => {
    const { calls, servers, coverage } = await product.report();
    expect(calls).toBe(STEPS.length);
    expect(servers).toMatchObject([
      { server_name: 'hosted', calls: 2, errors: 1 },
      { server_name: 'local', calls: 1, errors: 0 },
    ]);
    expect(coverage).toMatchObject({ hooked_servers: ['hosted'], unwrapped_servers: [], install_steps: [] });
    expect(listing(machine, await product.calls())).toEqual(
      expectedListing(machine, run, (server) => server === 'local'),
    );
  });

  test('each call has every source that saw it', async () => {
    const seen = (await product.calls()).map(({ tool_name, sources }) => [tool_name, sources.toSorted()]);
    expect(Object.fromEntries(seen)).toEqual({
      open_ticket: ['hook', 'transcript'],
      find_tickets: ['hook', 'transcript'],
      save_note: ['hook', 'transcript', 'wire'],
    });
  });

  test('the calls go on when the hook cannot start, and doctor says why', async () => {
    const { hooks } = findClient(adapter.profile);
    const file = hooks.file({ home: machine.path('home'), appData: '', platform: 'linux', env: {} });
    writeFileSync(file, readFileSync(file, 'utf8').replace(/\/node(?=[ ",]+[^ ",]+[ ",]+hook\b)/g, '/gone'));

    expect(deliveries(await play(machine, 'second', STEPS))).toEqual(STEPS.map(rightDelivery));
    expect((await product.doctor()).checks.filter(({ status }) => status === 'problem')).toMatchObject([
      { subject: 'hook', message: expect.stringContaining('/gone was not found') },
    ]);
  });
}
