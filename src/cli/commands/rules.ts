import { resolve } from 'node:path';
import { type Command, Option } from 'commander';
import { UserError } from '../../base/errors.ts';
import type { JsonObject } from '../../base/json.ts';
import { storeDir, storeOption } from '../../base/store-dir.ts';
import { didYouMean } from '../../base/suggest.ts';
import { warn } from '../../base/warn.ts';
import { resolveStores } from '../../index/stores.ts';
import { queryRuleSuggestions } from '../../reports/rule-suggestions.ts';
import { deleteRule, saveRule } from '../../store/rules-editing.ts';
import { readRules, rulesFile } from '../../store/rules-file.ts';
import { readGuardMode } from '../../store/settings.ts';
import { explainRule, ruleList, suggestionText } from '../../views/rules.ts';
import { catchUpAndRead } from '../catch-up.ts';
import { confirm } from '../confirm.ts';
import { collect, defineCommand, positiveInteger, STORE_HELP } from '../define.ts';
import { print, say } from '../filter-options.ts';
import { checkServer, FORCE_HELP, readKnownNames, readLoggedName } from '../known-server.ts';

/** The options of `rules` itself, which count wherever they stand on the line. */
interface Shared {
  store?: string;
  config?: string[];
  json?: boolean;
}

interface AddOptions {
  server: string;
  tool?: string;
  arg?: string[];
  about?: string[];
  project?: string[];
  writes?: boolean;
  reads?: boolean;
  action?: string;
  force?: boolean;
}

const shared = () => command.opts<Shared>();
const ownStore = () => storeDir(shared().store);
const commandLine = (words: string) => `  mcp-attrib ${words}${storeOption(ownStore())}\n`;

async function save(entry: JsonObject): Promise<void> {
  const { rule, number, change } = await saveRule(ownStore(), entry);
  const said = {
    added: `Added rule ${number}`,
    changed: `Changed rule ${number}`,
    none: `Rule ${number} says so already`,
  };
  await say(`${said[change]}: ${explainRule(rule)}`);
}

async function list(): Promise<void> {
  const rules = readRules(ownStore());
  const named = rules.map(({ server }) => server);
  const names = rules.length > 0 ? await readKnownNames(named, ownStore(), shared().config) : [];
  for (const [index, { server }] of rules.entries()) {
    if (!names.includes(server))
      warn(`rule ${index + 1} names "${server}", but there is no such server.${didYouMean(server, names)}`);
  }
  if (shared().json)
    return print(`${JSON.stringify(rules.map((rule, at) => ({ number: at + 1, ...rule })))}\n`);
  if (rules.length === 0) {
    await say('There are no rules. To get some from your own calls, run:');
    return print(commandLine('rules suggest'));
  }
  await print(`${ruleList(rules)}\n\nThey are in ${rulesFile(ownStore())}\n`);
  if (readGuardMode(ownStore()) === 'off' && rules.some(({ action }) => !action))
    await say('A rule with no action stops calls only under --guard ask or --on-collision block.');
}

const oneOrList = (values: string[] | undefined) => (values?.length === 1 ? values[0] : values);

function parseArgPatterns(pairs: string[]): JsonObject {
  const patterns = new Map<string, string[]>();
  for (const pair of pairs) {
    const [, key, pattern] = /^([^=]+)=(.*)$/s.exec(pair) ?? [];
    if (key === undefined || pattern === undefined)
      throw new UserError(`--arg takes NAME=PATTERN, such as owner=acme, but was given "${pair}".`);
    patterns.set(key, [...(patterns.get(key) ?? []), pattern]);
  }
  return Object.fromEntries([...patterns].map(([key, given]) => [key, oneOrList(given) as string]));
}

async function readRuleServer(typed: string, force = false): Promise<string> {
  if (force) return typed;
  await checkServer(typed, ownStore(), shared().config);
  return readLoggedName(typed, shared().config);
}

async function add({
  server,
  tool,
  arg,
  about,
  project,
  writes,
  reads,
  action,
  force,
}: AddOptions): Promise<void> {
  if (!(tool || arg || about || project || writes || reads))
    throw new UserError(
      'say which calls the rule is for, with --tool, --arg, --about, --project or --writes.',
    );
  const entry = {
    tool,
    args: arg && parseArgPatterns(arg),
    about: oneOrList(about),
    project: oneOrList(project?.map((folder) => (/^[~*]/.test(folder) ? folder : resolve(folder)))),
    writes: reads ? false : writes,
    server: await readRuleServer(server, force),
    action,
  };
  await save(JSON.parse(JSON.stringify(entry)));
}

async function protect(
  server: string,
  { block, force }: { block?: boolean; force?: boolean },
): Promise<void> {
  await save({ protect: await readRuleServer(server, force), action: block ? 'block' : 'ask' });
  await say('It holds at once, wherever a hook or a wrapper sees the server. To check that one does, run:');
  await print(commandLine('doctor'));
}

async function remove(number: number): Promise<void> {
  await say(`Removed rule ${number}: ${explainRule(await deleteRule(ownStore(), number))}`);
}

async function suggest({ yes }: { yes?: boolean }): Promise<void> {
  const stores = resolveStores([ownStore()]);
  const suggestions = await catchUpAndRead(stores, (index) =>
    queryRuleSuggestions(index, stores.dirs[0] as string, readRules(ownStore())),
  );
  if (shared().json) {
    const rows = suggestions.map(({ entry, habit, stopped }) => ({
      rule: entry,
      calls: habit.calls,
      would_have_stopped: stopped.map(({ id }) => id),
    }));
    for (const { entry } of yes ? suggestions : []) await saveRule(ownStore(), entry);
    return print(`${JSON.stringify(rows)}\n`);
  }
  if (suggestions.length === 0) {
    return say(
      'There is no new rule to suggest. One needs a label, or three calls about the same thing that all went to one of several servers.',
    );
  }
  let isAnswered = true;
  for (const suggestion of suggestions) {
    await print(`${suggestionText(suggestion)}\n`);
    const accepted: boolean | undefined = yes || (isAnswered ? await confirm('Add this rule?') : undefined);
    isAnswered = accepted !== undefined;
    if (accepted) await save(suggestion.entry);
    await print('\n');
  }
  if (!isAnswered)
    await print(`To add them all without being asked, run:\n${commandLine('rules suggest --yes')}`);
}

export const command: Command = defineCommand(
  'rules',
  'list and edit the rules that say where calls belong',
  [
    'rules',
    'rules protect db-prod',
    'rules suggest',
    'rules add --arg owner=acme --server github-work --action ask',
    'rules remove 2',
  ],
)
  .option('--store <dir>', STORE_HELP)
  .option('--config <file>', 'a config file to check server names against (repeatable)', collect)
  .option('--json', 'print the rules or the suggestions as JSON')
  .action(list);

const subcommands = [
  defineCommand('protect', 'ask before every write to a server', ['rules protect db-prod --block'])
    .argument('<server>', "the server's key in the client's config")
    .option('--block', 'refuse its writes instead of asking')
    .option('--force', FORCE_HELP)
    .action(protect),
  defineCommand('suggest', 'turn habits and labels into rules', ['rules suggest'])
    .option('-y, --yes', 'add them all without asking')
    .action(suggest),
  defineCommand('add', 'say which server some calls belong on', [
    'rules add --arg owner=acme --server github-work --action ask',
    'rules add --project . --writes --server db-staging --action block',
  ])
    .requiredOption('--server <name>', 'the server that the calls belong on')
    .option('--tool <name>', 'only this tool; * stands for any text')
    .option('--arg <name=pattern>', 'only calls with this argument (repeatable)', collect)
    .option('--about <resource>', 'only calls about this, such as "table users" (repeatable)', collect)
    .option('--project <dir>', 'only calls made in this folder (repeatable)', collect)
    .option('--writes', 'only writes')
    .addOption(new Option('--reads', 'only reads').conflicts('writes'))
    .addOption(
      new Option('--action <action>', 'what to do with one that goes elsewhere').choices(['ask', 'block']),
    )
    .option('--force', FORCE_HELP)
    .action(add),
  defineCommand('remove', 'remove a rule', ['rules remove 2'])
    .argument('<number>', 'its number in the list that `rules` prints', positiveInteger)
    .action(remove),
];
for (const subcommand of subcommands)
  command.addCommand(
    subcommand.addHelpText('after', '\nIt also takes --store and --config, as `rules` does.'),
  );
