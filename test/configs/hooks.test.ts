import fc from 'fast-check';
import { expect, test } from 'vitest';
import { editText } from '../../src/configs/formats/edit.ts';
import { json } from '../../src/configs/formats/json.ts';
import { parseHookCommand, serializeHookCommand } from '../../src/configs/hooks/command.ts';
import { addHook, findOurHandlers, removeHook } from '../../src/configs/hooks/settings.ts';
import { clients } from '../../src/model/clients/index.ts';

const SEEDED = { seed: 16, numRuns: 300 };
const name = fc.string({ unit: fc.constantFrom(..."ab é'$%&();`@"), minLength: 1 });

test.each(['linux', 'win32'])(
  'a command for %s is read back as it was written, whatever its paths hold',
  (platform) => {
    const root = platform === 'win32' ? 'C:' : '';
    fc.assert(
      fc.property(name, name, name, (node, product, store) => {
        const launcher = [`${root}/${node}/node`, `${root}/${product}/cli.cjs`];
        const command = { launcher, client: 'codex', store: `${root}/${store}` };
        expect(parseHookCommand(serializeHookCommand(command, platform))).toEqual(command);
      }),
      SEEDED,
    );
  },
);

test('a command for Windows does not start with a quote, which PowerShell would take for text', () => {
  const launcher = ['C:\\Program Files\\nodejs\\node.exe', 'C:\\Users\\A B\\dist\\cli.cjs'];
  expect(serializeHookCommand({ launcher, client: 'codex' }, 'win32')).toBe(
    'C:/"Program Files"/nodejs/node.exe "C:/Users/A B/dist/cli.cjs" hook --client codex',
  );
});

test.each([
  'other hook --client codex',
  'tee log | mcp-attrib hook --client codex',
  'mcp-attrib hook --client codex && x',
])("the user's own command is not taken for ours: %s", (line) =>
  expect(parseHookCommand(line)).toBeUndefined(),
);

const handler = fc.record({ type: fc.constant('command'), command: fc.string() });
const items = fc.array(fc.oneof(handler, fc.record({ matcher: fc.string(), hooks: fc.array(handler) })), {
  maxLength: 3,
});
const events = fc.constantFrom('PreToolUse', 'AfterTool', 'preToolUse', 'afterMCPExecution', 'Stop');
const settings = fc.record(
  { model: fc.string(), hooks: fc.dictionary(events, items), env: fc.constant({}) },
  { requiredKeys: [] },
);
const style = fc.record({
  indent: fc.constantFrom('', '  ', '    ', '\t'),
  newline: fc.constantFrom('\n', '\r\n'),
  comment: fc.constantFrom('', ' // mine', ' /* mine */'),
});
const hookSettings = fc.constantFrom(...clients.flatMap(({ hooks }) => hooks?.settings ?? []));

test("adding and removing the hook keeps the user's hooks, comments and line ends", () => {
  const edit = (text, change) => {
    const [before, after] = [json.parse(text), json.parse(text)];
    change(after);
    return editText(text, json, before, after);
  };
  fc.assert(
    fc.property(settings, style, hookSettings, (value, { indent, newline, comment }, hooks) => {
      const full = { ...hooks.required, ...value };
      const text = `${JSON.stringify(full, null, indent)}\n`.replaceAll('\n', comment + newline);
      const add = (it) => addHook(it, hooks, 'mcp-attrib hook --client x');
      const added = edit(text, add);
      expect(
        findOurHandlers(json.parse(added))
          .map(({ event }) => event)
          .sort(),
      ).toEqual(hooks.events.toSorted());
      expect(edit(added, add)).toBe(added);
      expect(added.split('mine').length).toBe(text.split('mine').length);
      expect(added).not.toMatch(newline === '\n' ? /\r/ : /(?<!\r)\n/);

      const removed = edit(added, (it) => removeHook(it, json.parse(text)));
      expect(Object.keys(full).length > 0 ? removed : removed.replace(/(?<={)\s+/, '')).toBe(text);
    }),
    SEEDED,
  );
});
