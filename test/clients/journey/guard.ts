// A model writes to the wrong twin after a history of right calls. The user has written no rule, and runs no
// command between `install` and the wrong write.
import { beforeAll, describe, expect, test, vi } from 'vitest';
import { type Adapter, twins } from '../adapters/adapter.ts';
import { createMachine, type Machine } from '../sandbox/machine.ts';
import { productOn } from './product.ts';

const save = (server: string, id: string) => ({ server, tool: 'save_note', args: { id, repo: 'acme/site' } });
const find = (server: string, id: string) => ({ server, tool: 'find_notes', args: { id } });

export function guardedTwins(adapter: Adapter): void {
  vi.setConfig({ hookTimeout: 1_200_000, testTimeout: 600_000 });
  describe.each([
    ['hooks and wrappers', []],
    ['hooks alone', ['--no-wrap']],
    ['wrappers alone', ['--no-hooks']],
  ])('the guard with %s', (_, flags) => {
    let machine: Machine;
    let product: ReturnType<typeof productOn>;
    const received = () => machine.readReceivedCalls().map(({ id }) => id);

    beforeAll(async () => {
      machine = await createMachine(adapter, twins('work', 'personal'));
      product = productOn(machine);
      await product.install('--guard', 'ask', ...flags);
      await machine.converse(
        'Take these notes.',
        ['h1', 'h2', 'h3', 'h4', 'h5'].map((id) => save('work', id)),
      );
    });

    test('the wrong write does not reach its server, and no other call is interrupted', async () => {
      const calls = [save('personal', 'wrong'), save('work', 'right'), find('personal', 'read')];
      const { made } = await machine.converse('Take one more note.', calls);
      expect(received().sort()).toEqual(['h1', 'h2', 'h3', 'h4', 'h5', 'read', 'right']);
      expect(made[0].answer).toMatch(/calls about acme\/site went to work/);
    });

    test('a model that insists gets past a mere sign, and never past a protection', async () => {
      await machine.succeed(['mcp-attrib', 'rules', 'protect', 'work']);
      const calls = [save('work', 'kept out'), find('work', 'allowed'), save('work', 'kept out')];
      await machine.converse('Go on.', [
        save('personal', 'insisted'),
        save('personal', 'insisted'),
        ...calls,
      ]);
      expect(
        received()
          .filter((id) => ['insisted', 'kept out', 'allowed'].includes(id))
          .sort(),
      ).toEqual(['allowed', 'insisted']);
    });

    test('the report counts the stopped writes', async () => {
      expect((await product.report()).guard.writes_stopped).toBe(4);
    });
  });
}
