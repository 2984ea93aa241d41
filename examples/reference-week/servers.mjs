// Stand-ins for the eight servers of the reference week: 87 tools, of which three names are shared.
// They hold no real data and reach nothing.

const tool = (name, properties = { id: 'string' }, required = []) => ({
  name,
  description: `Stand-in for ${name}.`,
  inputSchema: {
    type: 'object',
    properties: Object.fromEntries(Object.entries(properties).map(([key, type]) => [key, { type }])),
    required,
  },
});
const plain = (names) => names.split(/\s+/).map((name) => tool(name));

export const tools = {
  'brave-search': [
    tool('search', { query: 'string', count: 'number' }, ['query']),
    ...plain('local_places news_headlines'),
  ],
  filesystem: [
    tool('search', { query: 'string', path: 'string' }, ['query']),
    tool('list_files', { path: 'string' }, ['path']),
    ...plain(
      'read_file write_file edit_file move_file delete_file file_info create_directory directory_tree allowed_directories',
    ),
  ],
  github: [
    tool('create_issue', { owner: 'string', repo: 'string', title: 'string', body: 'string' }, [
      'owner',
      'repo',
      'title',
    ]),
    ...plain(`get_issue list_issues update_issue add_issue_comment search_code search_repositories get_file_contents
      push_files create_branch list_branches list_commits get_commit create_pull_request get_pull_request
      list_pull_requests merge_pull_request review_pull_request fork_repository create_repository list_releases list_workflows`),
  ],
  linear: [
    tool('create_issue', { teamId: 'string', title: 'string', body: 'string' }, ['teamId', 'title']),
    ...plain(`get_ticket list_tickets update_ticket create_comment list_comments list_teams get_team list_projects
      get_project list_cycles list_labels list_states`),
  ],
  s3: [
    tool('list_files', { path: 'string', bucket: 'string' }),
    ...plain('list_buckets get_object put_object copy_object delete_object head_object presign_url'),
  ],
  freee: [
    tool('get_trial_balance', { fiscal_year: 'number', company: 'string' }, ['fiscal_year']),
    ...plain(`list_companies list_deals get_deal create_deal list_invoices get_invoice create_invoice list_partners
      list_account_items list_journals list_expenses list_taxes list_wallets`),
  ],
  slack:
    plain(`list_channels channel_history thread_replies post_message reply_to_thread add_reaction list_users
    user_profile search_messages upload_snippet`),
  postgres: [
    tool('run_sql', { sql: 'string' }, ['sql']),
    ...plain('list_schemas list_tables describe_table list_indexes explain_plan'),
  ],
};

const bucketListing = () =>
  Array.from(
    { length: 2480 },
    (_, n) => `backups/2026/archive-${`${n}`.padStart(5, '0')}.tar.gz  1048576 bytes `,
  ).join('\n');

export function answer(server, name, args) {
  if (server === 'filesystem' && name === 'search') return args.path ? `${args.path}/${args.query}.md` : '[]';
  if (server === 's3' && name === 'list_files' && !args.bucket) return bucketListing();
  // It always answers for the last closed year.
  if (name === 'get_trial_balance')
    return JSON.stringify({ fiscal_year: 2025, balances: [{ account: '売上高', amount: 1200000 }] });
  return `${server} ran ${name} with ${JSON.stringify(args)}`;
}
