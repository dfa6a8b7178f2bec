import type { Frame } from "../../core/contract/exchange.ts";
import type { ChangedText } from "../../export/brief-subject.ts";

export type { ChangedText };

/** The inspected page's own code. */
export interface Sources {
  /** The same frames, each in its original file where the page's source maps lead there. */
  stack(frames: Frame[]): Promise<SourceFrame[]>;
  /** Where the app puts the changed value into its fixed text, if that is sure. `frames` are those of the call. */
  builtAt(changed: ChangedText, frames: Frame[]): Promise<SourcePlace | null>;
  /** Shows a place in Sources. Absent where the browser cannot. */
  open?: (target: Target) => void;
}

/** A place in a file that DevTools has. */
export type Target = Omit<Frame, "functionName">;

/** Lines and columns count from 0. */
export interface SourcePlace extends Omit<Frame, "url"> {
  /** As the project names the file: "src/prompt.ts". */
  path: string;
  target?: Target;
  /** Why this is a place in the script that ran, and not in its source. */
  unmapped?: Unmapped;
}

export interface SourceFrame extends SourcePlace {
  isLibrary: boolean;
}

export type Unmapped = "no-map" | "not-loaded" | "changed" | "rebuilt" | "unreadable" | "other-host" | "bad-map";
