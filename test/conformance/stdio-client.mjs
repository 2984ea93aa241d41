// A bare stdio client in front of `wrap --url`. It knows no HTTP and no OAuth, so what the suite sees of those is the
// product's work. When an answer asks for a sign-in, it runs that command and opens the address, as a user would.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';

const CLI = join(import.meta.dirname, '../../dist/cli.cjs');
const STATELESS_SINCE = '2026-07-28';
const UNSUPPORTED_VERSION = -32022;
/** A user gives up on a server that keeps asking. */
const MAX_SIGN_INS = 3;
const clientInfo = { name: 'conformance-client', version: '1.0.0' };
const capabilities = { elicitation: {}, roots: {}, sampling: {} };

export class StdioClient {
  #waiting = new Map();
  #lastId = 0;
  #signIns = 0;

  /** `loginFlags` are what the user adds to the command that the wrapper prints. */
  constructor(url, protocolVersion, loginFlags) {
    this.protocolVersion = protocolVersion;
    this.isStateless = protocolVersion >= STATELESS_SINCE;
    this.loginFlags = loginFlags;
    this.wrapper = spawn(process.execPath, [CLI, 'wrap', '--name', 'suite', '--url', url], {
      stdio: ['pipe', 'pipe', 'inherit'],
    });
    createInterface({ input: this.wrapper.stdout }).on('line', (line) => this.#receive(JSON.parse(line)));
  }

  async connect() {
    if (this.isStateless) return;
    await this.request('initialize', { protocolVersion: this.protocolVersion, capabilities, clientInfo });
    this.#send({ method: 'notifications/initialized' });
  }

  /** Resolves to the result, and rejects with an error that neither a sign-in nor another version mends. */
  async request(method, params = {}, mayRenegotiate = true) {
    const { result, error } = await this.#ask(method, params);
    if (!error) return result;
    if (
      error.code === UNSUPPORTED_VERSION &&
      mayRenegotiate &&
      error.data.supported.includes(this.protocolVersion)
    )
      return this.request(method, params, false);
    const command = /`mcp-attrib (login [^`]+)`/.exec(error.message)?.[1];
    if (command && ++this.#signIns <= MAX_SIGN_INS && (await this.#signIn(command)))
      return this.request(method, params);
    throw new Error(`${method}: ${error.message}`);
  }

  listTools = async () => (await this.request('tools/list')).tools;
  call = (name, args = {}, more = {}) => this.request('tools/call', { name, arguments: args, ...more });

  async close() {
    this.wrapper.stdin.end();
    await once(this.wrapper, 'close');
  }

  #send(message) {
    this.wrapper.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
  }

  #ask(method, params) {
    const _meta = {
      'io.modelcontextprotocol/protocolVersion': this.protocolVersion,
      'io.modelcontextprotocol/clientInfo': clientInfo,
      'io.modelcontextprotocol/clientCapabilities': capabilities,
    };
    const id = ++this.#lastId;
    this.#send({ id, method, params: this.isStateless ? { ...params, _meta } : params });
    return new Promise((resolve) => this.#waiting.set(id, resolve));
  }

  #receive(message) {
    const { id, method, params } = message;
    if (!method) this.#waiting.get(id)(message);
    if (method !== 'elicitation/create') return;
    const defaults = Object.entries(params.requestedSchema.properties).map(([name, field]) => [
      name,
      field.default,
    ]);
    this.#send({ id, result: { action: 'accept', content: Object.fromEntries(defaults) } });
  }

  /** The command is quoted for a shell, so a shell runs it. */
  async #signIn(command) {
    const words = [process.execPath, CLI, '--no-browser', ...this.loginFlags];
    const script = `node=$0 cli=$1; shift; exec "$node" "$cli" ${command} "$@"`;
    const login = spawn('sh', ['-c', script, ...words], { stdio: ['ignore', 'inherit', 'pipe'] });
    createInterface({ input: login.stderr }).on('line', (line) => {
      console.error(line);
      if (/^http:\/\/(?:localhost|127\.0\.0\.1):\S+$/.test(line)) fetch(line).catch(console.error);
    });
    const [status] = await once(login, 'close');
    return status === 0;
  }
}
