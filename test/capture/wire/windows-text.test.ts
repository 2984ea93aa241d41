// The parts of the Windows support that are only text, and so can be tested anywhere.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { windowsWord } from '../../../src/base/printable.ts';
import { isLauncher } from '../../../src/capture/guard/host.ts';
import { parseProcesses } from '../../../src/capture/guard/windows-processes.ts';

test.each([
  ['github-work', 'github-work'],
  ["C:\\Users\\O'Neil\\my agent.json", '"C:\\Users\\O\'Neil\\my agent.json"'],
  ['C:\\my store\\', '"C:\\my store\\\\"'],
  ['a&b', '"a&b"'],
  ['@scope', '"@scope"'],
  ["$(calc)'\u2019", "'$(calc)''\u2019\u2019'"],
])('%s is suggested as %s', (text, word) => expect(windowsWord(text)).toBe(word));

test('no word leaves PowerShell anything to expand', () => {
  const text = fc.string({ unit: fc.constantFrom(...'a $`"\'\\;\u201c\u2019') });
  const literal = /^(?:\w+|"[^$`"\u201c]*"|'(?:[^'\u2019]|''|\u2019\u2019)*')$/;
  fc.assert(fc.property(text, (given) => literal.test(windowsWord(given))));
});

test.each(['latin1', 'utf16le'])('a listing in %s tells launchers from the client', (encoding) => {
  const listing = [
    'CommandLine   Name   ParentProcessId  ProcessId',
    '   System Idle Process  0  0',
    '"C:\\Program Files\\Editor\\Code.exe" --type=utility 7 8   Code.exe  4  10  ',
    'C:\\WINDOWS\\system32\\cmd.exe /d /s /c "npx mcp-attrib"   CMD.EXE  10  20',
    '"C:\\Program Files\\nodejs\\node.exe"  "C:\\Program Files\\npm\\npx-cli.js" mcp-attrib   node.exe  20  30',
    'node agent.js node.exe 4 40',
  ].join('\r\r\n');
  const processes = parseProcesses(Buffer.from(listing, encoding).toString('latin1'));
  expect([...processes].map(([pid, { parent, argv }]) => [pid, parent, isLauncher(argv)])).toEqual([
    [0, 0, false],
    [10, 4, false],
    [20, 10, true],
    [30, 20, true],
    [40, 4, false],
  ]);
});
