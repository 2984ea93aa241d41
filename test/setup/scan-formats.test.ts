import { describe, expect, test } from 'vitest';
import { sandbox } from '../support/sandbox.ts';
import { entry, paste, read, withConfig } from './support.ts';

const lineOf = (file, text) =>
  read(file)
    .split('\n')
    .findIndex((line) => line.includes(text)) + 1;
const annotations = ({ stdout }) => stdout.split('\n').filter((line) => line.startsWith('::'));
const placesIn = ({ locations, relatedLocations }) =>
  [...locations, ...relatedLocations].map(({ physicalLocation: at }) => [
    at.artifactLocation.uri,
    at.region.startLine,
  ]);

describe('for a CI job', () => {
  const colliding = () =>
    withConfig(
      { other: entry(['ping']), a: entry(['save', 'x']), b: entry(['save']) },
      'project/my agents, v2/mcp.json',
    );

  test('an annotation points at the entry, by its path in the repository', () => {
    const box = colliding();
    const result = box.on('scan', '--client', 'flat', '--format', 'github');
    const place = `file=my agents%2C v2/mcp.json,line=${lineOf(box.file, '"a": {')}`;
    expect(annotations(result)).toEqual([
      expect.stringMatching(`^::error ${place},title=mcp-attrib collision::save .*%0AFix: `),
    ]);
    expect(result.status).toBe(1);
  });

  test('a SARIF result points at each entry', () => {
    const box = colliding();
    const { version, runs } = JSON.parse(box.on('scan', '--client', 'flat', '--format', 'sarif').stdout);
    expect([version, runs[0].tool.driver.rules[0].id]).toEqual(['2.1.0', 'collision']);
    expect(runs[0].results).toMatchObject([{ ruleId: 'collision', level: 'error' }]);
    expect(placesIn(runs[0].results[0])).toEqual(
      ['"a": {', '"b": {'].map((key) => ['my%20agents%2C%20v2/mcp.json', lineOf(box.file, key)]),
    );
  });

  test.each([
    ['config.toml', '# mine\n\n[mcp_servers.gone]\ncommand = "/gone"\n', 3],
    ['config.yaml', 'name: x\nmcpServers:\n  - name: gone\n    command: /gone\n', 3],
    ['twice.json', '{"mcpServers": {\r\n"a": {},\r\n"a": {}}}', 2],
    ['mcp.json', '{\n"agents": {\n"a": {"command": "x"}}}', 2],
  ])('a finding in %s has its line', (name, text, line) => {
    const box = withConfig(text, `project/${name}`);
    expect(annotations(box.on('scan', '--format', 'github'))[0]).toContain(`file=${name},line=${line},`);
  });

  test("a catalog's line is named, and a tool's name cannot start a command of its own", () => {
    const box = sandbox();
    const tools = [{ name: 'x\n::error::100%' }];
    const lines = ['# saved', ...['a', 'b'].map((server) => JSON.stringify({ server, tools }))];
    const catalog = box.write('project/tools.jsonl', lines.join('\n'));
    const found = annotations(
      box.run(['scan', '--catalog', catalog, '--client', 'flat', '--format', 'github']),
    );
    expect(found).toEqual([expect.stringMatching(/^::error file=tools.jsonl,line=2,.*100%25/)]);
  });
});

test('twins come with a command that protects the one that sounds like production', () => {
  const box = withConfig({ 'db-staging': entry(['query']), 'db prod': entry(['query']) });
  const store = `${box.home}/other store`;
  const { stdout } = box.on('scan', '--client', 'claude-code', '--store', store);
  const [command] = /mcp-attrib rules protect.*/.exec(stdout);
  expect(stdout).toContain('are twins: they have the same tools');
  paste(box, command);
  expect(read(`${store}/rules.json`)).toContain('db prod');
});
