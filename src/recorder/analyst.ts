import { LogReader } from "../capture/log.ts";
import { LineReader } from "../capture/session/lines.ts";
import { Analysis } from "../core/analysis.ts";
import type { CustomPrices } from "../core/contract/prices.ts";
import type { Quoting } from "../core/contract/quote.ts";
import type { Report, RequestReport } from "../core/contract/report.ts";

/** Analyses the lines of a session as they are written. */
export class Analyst {
  private readonly lines = new LineReader();
  private readonly log = new LogReader();
  private readonly analysis = new Analysis({});

  setPrices(prices: CustomPrices): void {
    this.analysis.setPrices(prices);
  }

  /** Gives the rows of these calls. */
  add(lines: string[], withRows: boolean): RequestReport[] {
    const ids = new Set<string>();
    for (const line of lines) {
      const record = this.lines.read(line);
      this.log.add(record);
      this.analysis.add(this.log.unpack(record));
      ids.add(record.exchange.id);
    }
    const rows = withRows ? this.analysis.takeRows("safe").rows : [];
    return rows.filter(({ id }) => ids.has(id));
  }

  report(quoting: Quoting | undefined, notices: string[]): Report {
    for (const notice of notices) this.analysis.addNotice(notice);
    return this.analysis.report(quoting);
  }
}
