import { statSync } from 'node:fs';
import { readRules, rulesFile } from '../log/rules-file.ts';
import type { JsonObject } from '../record/json.ts';
import { remembered } from '../record/remember.ts';
import { argsMatcher, coversTool, type Rule } from '../rules/rule.ts';
import { messageOf, UserError } from '../user-error.ts';

const RECHECK_MS = 100;

function byTool(rules: Rule[]) {
  const ready = rules.map((rule) => ({ rule, matches: argsMatcher(rule) }));
  return remembered((tool) => ready.filter(({ rule }) => coversTool(rule, tool)));
}

/** The user's rules, which take effect without a restart. A broken edit leaves the earlier ones in force. */
export class LiveRules {
  private covering = byTool([]);
  private version = '';
  private checkedAt = Number.NEGATIVE_INFINITY;

  constructor(
    private readonly store: string,
    private readonly warn: (message: string) => void,
  ) {}

  matching(tool: string, args: JsonObject, now: number): Rule[] {
    if (now - this.checkedAt > RECHECK_MS) this.reload();
    const matching: Rule[] = [];
    for (const { rule, matches } of this.covering(tool)) if (matches(args)) matching.push(rule);
    return matching;
  }

  private reload(): void {
    this.checkedAt = performance.now();
    try {
      const stat = statSync(rulesFile(this.store), { throwIfNoEntry: false });
      const version = `${stat?.mtimeMs} ${stat?.size}`;
      if (version === this.version) return;
      this.version = version;
      this.covering = byTool(readRules(this.store));
    } catch (error) {
      // A store that cannot be read at all has had its one warning already.
      if (error instanceof UserError) this.warn(messageOf(error));
    }
  }
}
