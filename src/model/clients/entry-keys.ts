// The keys that an entry is known to have, in any client. `install` leaves an entry that has another, since it
// may say how or where the server starts.

/** An entry's lists of the only tools to show, of tools to hide, and of tools that need no approval. */
export const SHOWING_LISTS = ['includeTools', 'enabled_tools', 'available_tools', 'tools'];
export const HIDING_LISTS = ['excludeTools', 'disabled_tools', 'disabledTools'];
export const TOOL_LISTS = [...SHOWING_LISTS, ...HIDING_LISTS, 'autoApprove', 'alwaysAllow'];

/** Where an entry has several of these, the first counts. */
export const URL_KEYS = ['httpUrl', 'serverUrl', 'url', 'uri'];

/** Codex's and Goose's lists of the further variables that a server is to inherit. */
export const INHERITING_LISTS = ['env_vars', 'env_keys'];

/** What a client does with a server once it is connected. These work the same through a wrapper. */
export const CLIENT_KEYS = `name display_name bundled enabled disabled required trust source settings scope
  autoApproveAll default_tools_approval_mode supports_parallel_tool_calls tool_input_schema_max_bytes
  alwaysLoad alwaysLoadTools deferTools filterMapping watchPaths remoteConfigured tool_prefix`
  .split(/\s+/)
  .concat(TOOL_LISTS);

/** How a server is started or reached, in ways that `install` carries over or that the wrapper inherits. */
export const LAUNCH_KEYS =
  `type transport transportType command cmd path args cwd env envs environment envFile
  headers http_headers bearer_token_env_var`
    .split(/\s+/)
    .concat(URL_KEYS, INHERITING_LISTS);

/** The client signs in with these. */
export const SIGN_IN_KEYS = `oauth auth oauthClientId oauthClientSecret client_id client_secret_key`.split(
  /\s+/,
);

/** A command's entry may not have these, so they are kept aside while it is wrapped. */
export const REMOTE_ONLY_KEYS = [...SIGN_IN_KEYS, 'scopes', 'oauth_resource', 'transport', 'transportType'];

/** The client itself acts on these when it connects, and cannot do so through a wrapper. */
export const CLIENT_SIDE_KEYS =
  `bearer_token http_headers_helper env_http_headers headersHelper requestOptions
  apiKey authProviderType sandboxEnabled socket tcp`.split(/\s+/);

/** The values of `type` that stand for a command or for HTTP. */
export const KNOWN_TYPES = /^(?:stdio|local|remote|sse|http|streamable[-_]?http)$/i;

const REMARK = /^[_$#]|^\/\//;
const LABELS = new Set(
  `comment comments note notes description desc doc docs documentation title label id icon tags category author
  owner license homepage repository version gallery metadata timeout`.split(/\s+/),
);

/** A key that no client knows, but that plainly only describes the server or says how long to wait for it. */
export function isLabel(key: string): boolean {
  const words = key.split(/[-_ ]|(?<=[a-z])(?=[A-Z])/).map((word) => word.toLowerCase());
  const isOneWord = words.length === 1 && LABELS.has(words[0] as string);
  return (
    REMARK.test(key) ||
    isOneWord ||
    words.some((word) => /^(?:timeout|comments?|notes?|description)$/.test(word))
  );
}
