// The rules that are in force in a running wrapper, and which of them a call breaks.
import { statSync } from 'node:fs';
import { memoizeByName } from '../../base/cache.ts';
import { errorMessage, UserError } from '../../base/errors.ts';
import type { JsonObject } from '../../base/json.ts';
import { plural } from '../../base/wording.ts';
import { rivalKey } from '../../model/collision.ts';
import { argsMatcher, coversTool, namesItsTool, type Rule } from '../../model/rule.ts';
import { loadCatalog } from '../../store/catalogs.ts';
import { knownServers } from '../../store/known-servers.ts';
import { readOfferedTools } from '../../store/offered-tools.ts';
import {
  forgetDeletedRules,
  readAndKeepRules,
  readLastGoodRules,
  rulesFile,
} from '../../store/rules-file.ts';

const RECHECK_MS = 100;

function byTool(rules: Rule[]) {
  const ready = rules.map((rule) => ({ rule, matches: argsMatcher(rule) }));
  return memoizeByName((tool) => ready.filter(({ rule }) => coversTool(rule, tool)));
}

/** The user's rules, which take effect without a restart. A broken edit leaves the last good ones in force. */
export class LiveRules {
  private rules: Rule[] = [];
  private covering = byTool([]);
  private version = '';
  private checkedAt = Number.NEGATIVE_INFINITY;

  /** What a server last listed, to a wrapper or to `scan`. It takes many files to find, so it is read once. */
  private readonly lastListed = memoizeByName((server) =>
    knownServers(this.store)
      .filter(({ server_name }) => server_name === server)
      .flatMap(({ catalog_hash }) => loadCatalog(this.store, catalog_hash) ?? [])
      .map(({ name }) => name),
  );

  constructor(
    private readonly store: string,
    private readonly serverName: string,
    private readonly warn: (message: string) => void,
  ) {}

  /** Reads the rules at start, so that a copy is kept even if no call comes before the next edit. */
  load(): void {
    this.reload();
    forgetDeletedRules(this.store);
  }

  matching(tool: string, args: JsonObject, now: number): Rule[] {
    if (now - this.checkedAt > RECHECK_MS) this.reload();
    const matching: Rule[] = [];
    for (const { rule, matches } of this.covering(tool)) if (matches(args)) matching.push(rule);
    return matching;
  }

  /** The first rule that holds for this call, if it names another server. That server need not be running. */
  brokenBy(tool: string, args: JsonObject, now: number): Rule | undefined {
    const deciding = this.matching(tool, args, now).find(
      (rule) => rule.server === this.serverName || namesItsTool(rule) || this.mayOffer(rule.server, tool),
    );
    return deciding?.server === this.serverName ? undefined : deciding;
  }

  private mayOffer(server: string, tool: string): boolean {
    const offered = readOfferedTools(this.store, server);
    const names = [...(offered ?? []), ...this.lastListed(server)];
    // A server that has been started, but has never come up, may offer any tool.
    if (names.length === 0) return offered !== undefined;
    return names.some((name) => rivalKey(name) === rivalKey(tool));
  }

  private reload(): void {
    this.checkedAt = performance.now();
    try {
      const stat = statSync(rulesFile(this.store), { throwIfNoEntry: false });
      const version = `${stat?.ctimeMs} ${stat?.mtimeMs} ${stat?.size}`;
      if (version === this.version) return;
      this.version = version;
      this.rules = this.readOrFallBack();
      this.covering = byTool(this.rules);
    } catch {
      // A store that cannot be read at all has had its one warning already.
    }
  }

  private readOrFallBack(): Rule[] {
    try {
      return readAndKeepRules(this.store);
    } catch (error) {
      const kept = readLastGoodRules(this.store);
      const rules = kept.length > 0 ? kept : this.rules;
      const fault = error instanceof UserError ? '' : `Cannot read ${rulesFile(this.store)}: `;
      const inForce =
        rules.length > 0 ? `its last valid version, with ${plural(rules.length, 'rule')},` : 'no rule';
      this.warn(`${fault}${errorMessage(error)}. Until it is corrected, ${inForce} is in force.`);
      return rules;
    }
  }
}
