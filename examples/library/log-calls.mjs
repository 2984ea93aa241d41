import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { attribute } from 'mcp-attrib';

const transport = new StdioClientTransport({ command: 'mcp-server-filesystem', args: ['.'] });
const client = new Client({ name: 'my-agent', version: '1.0.0' });
await client.connect(attribute(transport, { name: 'files', prefix: 'files_' }));

const { content } = await client.callTool({ name: 'files_list_directory', arguments: { path: '.' } });
console.log(content[0].text);
await client.close();
