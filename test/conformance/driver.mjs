// The program that the conformance suite starts for a scenario, with the URL of its server. It does what the
// scenario expects of an application, through the built product.
import { StdioClient } from './stdio-client.mjs';

const { env } = process;
const scenario = env.MCP_CONFORMANCE_SCENARIO;
const context = JSON.parse(env.MCP_CONFORMANCE_CONTEXT ?? '{}');

function loginFlags() {
  // The suite expects this client id, and never fetches it.
  if (scenario === 'auth/basic-cimd')
    return ['--client-metadata-url', 'https://conformance-test.local/client-metadata.json'];
  if (!context.client_id) return [];
  env.CLIENT_SECRET = context.client_secret;
  return ['--client-id', context.client_id, '--client-secret-env', 'CLIENT_SECRET'];
}

/** Calls a tool, and once more with the user's input if it asks for some. `meanwhile` runs between the two. */
async function callWithInput(client, name, meanwhile = async () => {}) {
  const { resultType, requestState, inputRequests } = await client.call(name);
  if (resultType !== 'input_required') return;
  await meanwhile();
  const accepted = Object.keys(inputRequests).map((key) => [
    key,
    { action: 'accept', content: { confirmed: true } },
  ]);
  await client.call(name, {}, { requestState, inputResponses: Object.fromEntries(accepted) });
}

async function callEveryTool(client, args = {}) {
  for (const { name } of await client.listTools()) await client.call(name, args);
}

const steps = {
  initialize: async () => {},
  tools_call: (client) => callEveryTool(client, { a: 2, b: 3 }),
  'request-metadata': async (client) => {
    await client.request('server/discover');
    await client.listTools();
  },
  'json-schema-ref-no-deref': (client) => client.listTools(),
  'json-schema-2020-12-preservation': async (client) => {
    const tool = (await client.listTools()).find(({ name }) => name === 'json_schema_2020_12_tool');
    await client.call('json_schema_echo', { schema: tool.inputSchema });
  },
  'sep-2322-client-request-state': async (client) => {
    await client.listTools();
    await callWithInput(client, 'test_mrtr_echo_state', () => client.call('test_mrtr_unrelated'));
    await callWithInput(client, 'test_mrtr_no_state');
    await callWithInput(client, 'test_mrtr_no_result_type');
  },
  'http-standard-headers': async (client) => {
    await callEveryTool(client);
    for (const { uri } of (await client.request('resources/list')).resources)
      await client.request('resources/read', { uri });
    for (const { name } of (await client.request('prompts/list')).prompts)
      await client.request('prompts/get', { name });
  },
  'http-custom-headers': async (client) => {
    await client.listTools();
    for (const call of context.toolCalls) await client.call(call.name, call.arguments);
  },
  'http-invalid-tool-headers': (client) => callEveryTool(client, { region: 'north' }),
};

const client = new StdioClient(process.argv[2], env.MCP_CONFORMANCE_PROTOCOL_VERSION, loginFlags());
try {
  await client.connect();
  await (steps[scenario] ?? callEveryTool)(client);
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
await client.close();
