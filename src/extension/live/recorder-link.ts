import type { Exchange } from "../../core/contract/exchange.ts";
import { followFeed } from "../../recorder/feed-client.ts";
import { queue } from "../../store/queue.ts";
import { findRecorderCall } from "../../store/recorder-calls.ts";
import { sleep } from "../../store/time.ts";
import type { CaptureState } from "../../ui/host.ts";
import { messageOf } from "../../ui/state/notices.ts";

const RETRY_MS = 1000;

/** Each site has its own recorder, so that one app's server calls do not turn up in another's panel. */
const settingOf = (site: string) => `recorder:${site}`;

interface RecorderListener {
  onExchange(exchange: Exchange, attachedAt: number): void;
  onChange(change: Partial<Pick<CaptureState, "recorder" | "recorderProblem" | "storedElsewhere">>): void;
  onError(error: unknown): void;
}

/** At most one connection to a recorder, remembered until the user disconnects. Each replays the run; no call is stored twice. */
export class RecorderLink {
  readonly #listener: RecorderListener;
  readonly #inTurn = queue();
  /** The calls that this window has passed on, and that may not have reached the store yet. */
  readonly #passed = new Set<string>();
  #connection?: { site: string; stop: AbortController };

  constructor(listener: RecorderListener) {
    this.#listener = listener;
  }

  async connect(address: string, site: string): Promise<void> {
    const signal = this.#begin(site);
    try {
      await this.#follow(address, signal, { byUser: true });
    } catch (error) {
      if (!signal.aborted) this.#end();
      throw error;
    }
    localStorage.setItem(settingOf(site), address);
  }

  /** Connects to the recorder that this site last had, whenever that one answers. */
  resume(site: string): void {
    const address = localStorage.getItem(settingOf(site));
    if (address && !this.#connection) void this.#keepTrying(address, this.#begin(site));
  }

  disconnect(): void {
    if (this.#connection) localStorage.removeItem(settingOf(this.#connection.site));
    this.#end();
  }

  #begin(site: string): AbortSignal {
    this.#end();
    this.#connection = { site, stop: new AbortController() };
    return this.#connection.stop.signal;
  }

  #end(): void {
    this.#connection?.stop.abort();
    this.#connection = undefined;
    this.#listener.onChange({ recorder: "off", recorderProblem: null, storedElsewhere: null });
  }

  async #keepTrying(address: string, signal: AbortSignal): Promise<void> {
    for (; !signal.aborted; await sleep(RETRY_MS)) {
      try {
        return await this.#follow(address, signal, { byUser: false });
      } catch (error) {
        if (!signal.aborted) this.#listener.onChange({ recorder: "reconnecting", recorderProblem: messageOf(error) });
      }
    }
  }

  #follow(address: string, signal: AbortSignal, { byUser }: { byUser: boolean }): Promise<void> {
    const attachedAt = Date.now();
    let elsewhere = 0;

    const take = async (exchange: Exchange) => {
      const earlier = exchange.startedAt < attachedAt ? await this.#find(exchange.id) : undefined;
      if (earlier?.sessionId && byUser) {
        this.#listener.onChange({ storedElsewhere: { count: ++elsewhere, sessionId: earlier.sessionId } });
      }
      // Only the user brings back the calls of a session that was deleted.
      if (earlier ? !(earlier.deleted && byUser) : this.#passed.has(exchange.id)) return;
      this.#passed.add(exchange.id);
      this.#listener.onExchange(exchange, attachedAt);
    };

    return followFeed(address, {
      signal,
      onExchange: (exchange) => void this.#inTurn(() => take(exchange)).catch(this.#listener.onError),
      // The feed waits for the next run by itself.
      onState: (state) =>
        this.#listener.onChange({ recorder: state === "off" ? "reconnecting" : state, recorderProblem: null }),
    });
  }

  /** With a store that cannot be read, the call must still show. */
  async #find(id: string): ReturnType<typeof findRecorderCall> {
    try {
      return await findRecorderCall(id);
    } catch (error) {
      this.#listener.onError(error);
    }
  }
}
