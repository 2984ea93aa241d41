// Credentials that can be told by their shape alone. To add one, add a row, and a sample in the tests.
// The first group, or else the whole match, is the secret. No shape may backtrack without bound.

/** A token that starts with a fixed prefix, and goes on for at least `length` characters. */
const prefixed = (prefix: string, length: number, characters = String.raw`\w-`) =>
  new RegExp(`(?<![A-Za-z0-9])(?:${prefix})[${characters}]{${length},}`);
const ALPHANUMERIC = 'A-Za-z0-9';

export const TOKEN_SHAPES: Record<string, RegExp> = {
  'age key': prefixed('AGE-SECRET-KEY-', 20),
  'Atlassian token': prefixed('ATATT', 16),
  'AWS access key': /(?<![A-Za-z0-9])(?:AKIA|ASIA)[A-Z0-9]{16}/,
  'Basic credentials': /\bBasic +(?=[A-Za-z]{0,40}[\d+/=])([A-Za-z0-9+/]{8,}=*)/,
  'Bearer token': /\b[Bb]earer +(?![a-z]{1,15}(?![\w.~+/=-]*[\w=]))([\w.~+/=-]{6,})/,
  'Databricks token': prefixed('dapi', 30, ALPHANUMERIC),
  'DigitalOcean token': prefixed('dop_v1_', 16),
  'Discord webhook': /discord(?:app)?\.com\/api\/webhooks\/([\w/-]+)/,
  'Docker token': prefixed('dckr_[op]at_', 16),
  'Figma token': prefixed('figd_', 16),
  'GitHub token': prefixed('gh[pousr]_|github_pat_', 8),
  'GitLab token': prefixed('glpat-|gl[dr]t-', 8),
  'Google API key or client secret': prefixed('AIza|GOCSPX-', 16),
  'Google access token': prefixed(String.raw`ya29\.`, 20, String.raw`\w.-`),
  'Grafana token': prefixed('glsa_|glc_', 16),
  'Groq key': prefixed('gsk_', 30, ALPHANUMERIC),
  'Hugging Face token': prefixed('hf_', 30, ALPHANUMERIC),
  JWT: /(?<![\w-])eyJ[\w-]{6,}\.[\w-]{6,}(?:\.[\w-]*)?/,
  'Linear key': prefixed('lin_(?:api|oauth)_', 16),
  'Notion token': prefixed('ntn_|secret_', 30, ALPHANUMERIC),
  'npm token': prefixed('npm_', 30, ALPHANUMERIC),
  'OpenAI or Anthropic key':
    /(?<![\w-])sk-(?:(?:ant|proj|or|svcacct|admin)-[\w-]{12,}|[\w-]{0,20}[A-Za-z0-9]{20}[\w-]*)/,
  'Perplexity key': prefixed('pplx-', 30, ALPHANUMERIC),
  'private key':
    /-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----[\s\S]*?(?:-----END [A-Z ]{0,50}-----|$)/,
  'PyPI token': prefixed('pypi-Ag', 16),
  'SendGrid key': /(?<![A-Za-z0-9])SG\.[\w-]{16,64}\.[\w-]{16,}/,
  'Sentry token': prefixed('sntry[su]_', 16, String.raw`\w+/=`),
  'Shopify token': prefixed('shp(?:at|ss|ca)_', 16),
  'Slack token': prefixed('xox[a-z]-|xapp-', 8),
  'Slack webhook': /hooks\.slack\.com\/(?:services|workflows|triggers)\/([\w/-]+)/,
  'Stripe key': prefixed('[sr]k_(?:live|test)_|whsec_', 8),
  'Supabase key': prefixed('sbp_|sb_secret_', 16),
  'Tailscale key': prefixed('tskey-', 16),
  'Tavily key': prefixed('tvly-', 16),
  'Telegram bot token': /(?<!\d)\d{8,10}:(AA[\w-]{30,})/,
  'Vault token': prefixed(String.raw`hvs\.`, 20, String.raw`\w.-`),
  'xAI key': prefixed('xai-', 30, ALPHANUMERIC),
};
