import { maskCredentials } from "../../capture/secrets/mask.ts";
import { detach } from "../../core/common/text.ts";

/** About a model's working vocabulary, in a few megabytes. */
const MOST_EVENTS = 30_000;
const LONGEST_EVENT = 300;

/** Masks credentials in whole events. Most carry one token and have come before, so each is searched only once. */
export class EventMasker {
  private readonly clean = new Set<string>();

  /** `known` are the call's own credentials. */
  mask(text: string, known: string[]): string {
    const fresh = text.split("\n\n").filter((event) => !this.clean.has(event));
    const searched = fresh.join("\n\n");
    if (maskCredentials(searched, []) !== searched || known.some((secret) => text.includes(secret)))
      return maskCredentials(text, known);
    if (this.clean.size > MOST_EVENTS) this.clean.clear();
    for (const event of fresh) if (event.length <= LONGEST_EVENT) this.clean.add(detach(event));
    return text;
  }
}
