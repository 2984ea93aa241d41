import { describeRule, type Rule } from '../../model/rule.ts';
import { explainRule } from '../rules.ts';
import type { Address } from './address.ts';
import { card, html, problem } from './markup.ts';

/** `key` is what the form sends. `standing` is the same rule as it is saved, if it is. */
export type RuleChoices = { key: string; rule: Rule; standing?: Rule }[];

interface RuleView {
  choices: RuleChoices;
  /** Whether a hook or a wrapper saw the call. Only they can stop one. */
  wasWatched: boolean;
  storeOption: string;
  refusal?: string;
}

export function ruleCard({ choices, wasWatched, storeOption, refusal }: RuleView, address: Address) {
  const standing = choices.flatMap((choice) => choice.standing ?? []);
  const checked = choices.find((choice) => choice.standing) ?? choices[0];
  const options = choices.map(
    (
      choice,
    ) => html`<label><input type="radio" name="rule" value="${choice.key}" ${choice === checked && 'checked'}>
      ${choice.rule.protects ? `Check every write to ${choice.rule.server}` : describeRule(choice.rule).replace(/^a /, 'A ')}.</label>`,
  );
  return card('rule', 'Stop the next one', [
    standing.length > 0 &&
      html`<div role="status" class="saved">${standing.map((rule) => html`<p><b class="right">Saved.</b> ${explainRule(rule)}</p>`)}
        <p class="quiet"><code>mcp-attrib rules${storeOption}</code> lists and removes rules.</p></div>`,
    !wasWatched &&
      html`<p>Only a transcript saw this call. A rule can stop the next one only once you have run
        <code>mcp-attrib install${storeOption}</code> and restarted your client.</p>`,
    html`<form method="post" action="${address.bare('/rule', address.query)}" class="steps">
      <fieldset><legend class="quiet">Add a rule that would have caught this call. One that says where calls belong also judges your past calls.</legend>${options}</fieldset>
      <div class="labels">
        <button name="action" value="ask" class="primary">Ask me first</button>
        <button name="action" value="block">Refuse such calls</button>
      </div>
      ${problem(refusal)}
    </form>`,
  ]);
}
