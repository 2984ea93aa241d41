// A client like many agent frameworks: one table of bare tool names, where the last server to register wins.
import { readFileSync } from 'node:fs';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';

export async function startFlatHost(configFile, { env, cwd }) {
  const entries = Object.entries(JSON.parse(readFileSync(configFile, 'utf8')).mcpServers);
  const servers = await Promise.all(
    entries.map(async ([name, entry]) => {
      const client = new Client({ name: 'flat-host', version: '1.0.0' });
      await client.connect(
        new StdioClientTransport({ ...entry, env: { ...env, ...entry.env }, cwd, stderr: 'ignore' }),
      );
      return { name, client, tools: (await client.listTools()).tools };
    }),
  );
  const table = new Map(servers.flatMap((server) => server.tools.map((tool) => [tool.name, server.client])));
  return {
    names: [...table.keys()],
    /** The name under which a server lists a tool, with its prefix if it has one. */
    nameOf: (server, tool) =>
      servers
        .find(({ name }) => name === server)
        .tools.map(({ name }) => name)
        .filter((name) => name.endsWith(tool))
        .sort((a, b) => a.length - b.length)[0],
    call: (name, args, _meta) => table.get(name).callTool({ name, arguments: args, _meta }),
    close: () => Promise.all(servers.map(({ client }) => client.close())),
  };
}
