import type { Frame } from "../../core/contract/exchange.ts";
import type { ChangedText } from "../../export/brief-subject.ts";

/** The inspected page's own code. */
export interface Sources {
  /** The same frames, each in its original file where the page's source maps lead there. */
  stack(frames: Frame[], calledAt: number): Promise<SourceFrame[]>;
  /** Where the app puts the changed value into its fixed text, if that is sure. */
  builtAt(changed: ChangedText, frames: Frame[]): Promise<SourcePlace | null>;
  /** Shows a place in Sources. Absent where the browser cannot. */
  open?: (place: SourcePlace) => Promise<void>;
}

/** Its `url` is the one that DevTools knows the file by. */
export interface SourcePlace extends Frame {
  /** As the project names the file: "src/prompt.ts". */
  path: string;
}

export interface SourceFrame extends SourcePlace {
  isLibrary: boolean;
  /** Why the place is still the one in the script that ran. */
  unmapped?: Unmapped;
}

export type Unmapped = "no-map" | "not-loaded" | "changed" | "unreadable" | "other-host" | "bad-map";
