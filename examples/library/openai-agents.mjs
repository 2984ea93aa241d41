import { Agent, MCPServerStdio, RunContext, setTracingDisabled } from '@openai/agents';
import { assertNoCollisions } from 'mcp-attrib';

setTracingDisabled(true);

function folder(name) {
  const wrap = ['wrap', '--name', name, '--prefix', `${name}_`];
  const args = [...wrap, '--', 'mcp-server-filesystem', name];
  return new MCPServerStdio({ name, command: 'mcp-attrib', args, clientSessionTimeoutSeconds: 60 });
}

const mcpServers = [folder('docs'), folder('src')];
try {
  await Promise.all(mcpServers.map((server) => server.connect()));
  await assertNoCollisions(mcpServers);

  // A model would choose the tool. Here the program does.
  const context = new RunContext();
  const tools = await new Agent({ name: 'reader', mcpServers }).getAllTools(context);
  const list = tools.find(({ name }) => name === 'docs_list_directory');
  console.log(await list.invoke(context, '{"path":"."}'));
} finally {
  await Promise.all(mcpServers.map((server) => server.close()));
}
