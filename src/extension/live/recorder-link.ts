import type { Exchange } from "../../core/contract/exchange.ts";
import { followFeed } from "../../recorder/feed-client.ts";
import type { CaptureState } from "../../ui/host.ts";

type StateListener = (state: CaptureState["recorder"], stopped: boolean) => void;

/** At most one connection to a recorder. Each connection replays the run, and each call is passed on once. */
export class RecorderLink {
  readonly #onExchange: (exchange: Exchange) => void;
  readonly #onState: StateListener;
  readonly #seen = new Set<string>();
  #connection = new AbortController();

  constructor(onExchange: (exchange: Exchange) => void, onState: StateListener) {
    this.#onExchange = onExchange;
    this.#onState = onState;
  }

  connect(address: string): Promise<void> {
    this.disconnect();
    return followFeed(address, {
      signal: this.#connection.signal,
      onState: (state) => this.#onState(state, state === "off"),
      onExchange: (exchange) => {
        if (this.#seen.has(exchange.id)) return;
        this.#seen.add(exchange.id);
        this.#onExchange(exchange);
      },
    });
  }

  disconnect(): void {
    this.#connection.abort();
    this.#connection = new AbortController();
    this.#onState("off", false);
  }
}
