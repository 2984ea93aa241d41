/** What the guard wants to know before a call goes on. */
export interface GuardQuestion {
  /** Such as "This goes to db-prod. Your rule says that db-prod is protected, and this call may write." */
  message: string;
  server: string;
  tool: string;
  args: Record<string, unknown>;
}

/** What decides how calls are logged and guarded, whatever carries them. */
export interface CaptureOptions {
  name: string;
  store: string;
  /** Sanitised. */
  prefix?: string;
  onCollision: 'warn' | 'block';
  /** How the library asks its user. A wrapper asks by elicitation. */
  ask?: ((question: GuardQuestion) => boolean | Promise<boolean>) | undefined;
  args: 'summary' | 'keys';
  client?: string;
  source?: string;
  group?: string;
  hide: string[];
  only: string[];
  sqlite: boolean;
}

export interface WrapOptions extends CaptureOptions {
  /** The server's command and arguments. Empty with `url`. */
  command: string[];
  url?: string;
  /** Each is `HEADER=VARIABLE`. */
  headerEnv: string[];
  /** The variable that holds a bearer token. */
  bearerEnv?: string;
}

/** A variable with this prefix is for the server alone. `NODE_OPTIONS` itself would act on the wrapper too. */
export const FOR_SERVER = 'MCP_ATTRIB_SERVER_';

/** The wrapper's environment as its server gets it: `MCP_ATTRIB_SERVER_X` has become `X`. */
export function serverEnv<Value>(env: Record<string, Value>): Record<string, Value> {
  const variables = Object.entries(env);
  return Object.fromEntries([
    ...variables.filter(([name]) => !name.startsWith(FOR_SERVER)),
    ...variables
      .filter(([name]) => name.startsWith(FOR_SERVER))
      .map(([name, value]) => [name.slice(FOR_SERVER.length), value]),
  ]);
}

/** `my-kb`, `my_kb` and `My KB` are one prefix. */
export const sanitisePrefix = (raw: string) => raw.toLowerCase().replace(/[^a-z0-9_]+/g, '_');

/** Why a prefix cannot be used, if it cannot. */
export function prefixFault(raw: string): string | undefined {
  const prefix = sanitisePrefix(raw);
  if (!/[a-z0-9]/.test(prefix)) return 'has no letter or digit';
  return /^\d/.test(prefix) ? 'starts with a digit' : undefined;
}
