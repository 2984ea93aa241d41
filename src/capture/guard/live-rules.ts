import { statSync } from 'node:fs';
import { memoizeByName } from '../../base/cache.ts';
import { errorMessage, UserError } from '../../base/errors.ts';
import type { JsonObject } from '../../base/json.ts';
import { warn } from '../../base/warn.ts';
import { plural } from '../../base/wording.ts';
import { argsMatcher, coversTool, type Rule } from '../../model/rule.ts';
import { loadCatalog } from '../../store/catalogs.ts';
import { knownServers, readOfferedTools } from '../../store/known-servers.ts';
import {
  forgetDeletedRules,
  readAndKeepRules,
  readLastGoodRules,
  rulesFile,
} from '../../store/rules-file.ts';
import { findBrokenRule } from './decision.ts';

const RECHECK_MS = 100;

/** The rules that a call's full arguments match, and the one among them that it breaks. */
export interface RuleCheck {
  matching: Rule[];
  broken?: Rule;
}

const byTool = (rules: Rule[]) => memoizeByName((tool) => rules.filter((rule) => coversTool(rule, tool)));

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

  constructor(private readonly store: string) {}

  /** Reads the rules at start, so that a copy is kept even if no call comes before the next edit. */
  load(): void {
    this.reload();
    forgetDeletedRules(this.store);
  }

  check(server: string, tool: string, args: JsonObject, now = performance.now()): RuleCheck {
    if (now - this.checkedAt > RECHECK_MS) this.reload();
    const matching = this.covering(tool).filter((rule) => argsMatcher(rule)(args));
    return {
      matching,
      broken: findBrokenRule({ server, tool }, matching, (name) => this.readKnownTools(name)),
    };
  }

  private readKnownTools(server: string): string[] | undefined {
    const [offered, listed] = [readOfferedTools(this.store, server), this.lastListed(server)];
    return offered || listed.length > 0 ? [...(offered ?? []), ...listed] : undefined;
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
      warn(`${fault}${errorMessage(error)}. Until it is corrected, ${inForce} is in force.`);
      return rules;
    }
  }
}
