// Each page of the dashboard: what it reads from the index, and the view that shows it.
import { UserError } from '../../base/errors.ts';
import type { Filters } from '../../model/filters.ts';
import { queryCallPage, queryFilterChoices, queryServerNames } from '../../reports/call-list.ts';
import { queryExplanation } from '../../reports/explain.ts';
import type { Index } from '../../reports/lookups.ts';
import { queryCoverage } from '../../reports/overview/coverage.ts';
import { queryContestedNames, queryOverview } from '../../reports/overview/overview.ts';
import type { ContestedName, Overview } from '../../reports/overview/shape.ts';
import { hasCalls, queryStamp } from '../../reports/status.ts';
import type { Address } from '../../views/html/address.ts';
import { callCards, type RefusedLabel } from '../../views/html/call.ts';
import { callListCard } from '../../views/html/call-list.ts';
import { filterForm } from '../../views/html/filter-form.ts';
import { type Content, html } from '../../views/html/markup.ts';
import { noCallsCard, overviewCards } from '../../views/html/overview.ts';
import type { Page } from '../../views/html/page.ts';
import { periodInWords } from '../../views/sentences.ts';
import type { DashboardSetup } from './setup.ts';

export type PageAnswer = Page & { isRefusal?: boolean };

export class Pages {
  /** The latest overview is kept until its stamp changes, since every drill-down ends by going back to it. */
  private latest?: { key: string; overview: Overview; contested: ContestedName[] };

  constructor(private readonly setup: DashboardSetup) {}

  stamp(index: Index, address: Address): string {
    return queryStamp(index, this.setup.parseFilters(address.query as Filters));
  }

  overview(index: Index, address: Address): PageAnswer {
    const { stores, lookups } = this.setup;
    return this.filtered('Overview', index, address, (filters) => {
      const key = queryStamp(index, filters) + address.to('/');
      // Coverage also reads the clients' configs, of which the stamp knows nothing.
      if (this.latest?.key === key)
        this.latest.overview.coverage = queryCoverage(index, stores, filters, lookups);
      else {
        const overview = queryOverview(index, stores, filters, { withValues: true, lookups });
        this.latest = { key, overview, contested: queryContestedNames(index, filters) };
      }
      const { overview, contested } = this.latest;
      return [
        overviewCards({ overview, contested, filters, anyCalls: hasCalls(index) }, address.to),
        html`<p class="footnote quiet">Showing ${periodInWords(overview.period)} of ${stores.dirs.join(', ')}.</p>`,
      ];
    });
  }

  calls(index: Index, address: Address): PageAnswer {
    return this.filtered('Calls', index, address, (filters) => {
      const list = queryCallPage(index, address.query, filters);
      return list.calls.length > 0 ? callListCard(list, address) : noCallsCard(hasCalls(index));
    });
  }

  async call(index: Index, address: Address, refused?: RefusedLabel): Promise<PageAnswer> {
    const { stores, lookups } = this.setup;
    const explanation = await queryExplanation(index, stores, address.query.id ?? '', lookups);
    const servers = queryServerNames(index).filter((name) => name !== explanation.call.server_name);
    return {
      title: explanation.call.tool_name,
      content: callCards({ explanation, servers, refused }, address),
      stamp: this.stamp(index, address),
      isRefusal: refused !== undefined,
    };
  }

  /** A page with the filter form. Filters that cannot be used are refused there, where they can be changed. */
  private filtered(title: string, index: Index, address: Address, draw: (filters: Filters) => Content) {
    const form = (refusal?: string) => filterForm(queryFilterChoices(index), address, refusal);
    try {
      const filters = this.setup.parseFilters(address.query as Filters);
      return { title, form: form(), content: draw(filters), stamp: queryStamp(index, filters) };
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      const refusal = error.message.replace(/^--(since|until)|--until/g, (flag, name) =>
        name ? `The ${flag === '--since' ? 'start' : 'end'}` : 'the end',
      );
      return { title, form: form(refusal), content: null, isRefusal: true };
    }
  }
}
