import { count } from "../core/common/words.ts";
import { InputError, LimitError } from "./input-error.ts";

/** What a reader left out, as one notice however much it was. Reasons are our own words, never captured text. */
export class Skips {
  private readonly reasons = new Map<string, number>();
  private total = 0;
  private first = 0;

  constructor(
    private readonly unit: "Entry" | "Line" | "Record" | "Span",
    /** The reason for an error that gives none fit to show. */
    private readonly invalid: string,
  ) {}

  add(place: number, reason = this.invalid): void {
    if (this.total++ === 0) this.first = place;
    this.reasons.set(reason, (this.reasons.get(reason) ?? 0) + 1);
  }

  addError(place: number, error: unknown): void {
    if (error instanceof LimitError) throw error;
    this.add(place, error instanceof InputError ? error.message : this.invalid);
  }

  get notice(): string | undefined {
    if (!this.total) return undefined;
    const start = `${this.unit} ${this.first}`;
    if (this.total === 1) return `${start} was skipped: ${[...this.reasons.keys()].join()}.`;
    const reasons = [...this.reasons].map(([reason, times]) => `${reason} (${count(times)})`);
    return `${start} and ${count(this.total - 1)} more were skipped: ${reasons.join("; ")}.`;
  }

  tell(onNotice: (text: string) => void): void {
    if (this.notice) onNotice(this.notice);
  }
}
