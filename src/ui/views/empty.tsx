import type { ComponentChildren } from "preact";
import { plural } from "../../core/common/words.ts";
import { usePanel } from "../state/panel.ts";
import { ConnectButton } from "../toolbar/recorder-dialog.tsx";
import { SHORTCUTS } from "../toolbar/shortcuts.ts";

export function Empty({ title, children }: { title: string; children?: ComponentChildren }) {
  return (
    <div class="empty">
      <h2>{title}</h2>
      {children}
    </div>
  );
}

/** Says why there is nothing to show, and what to do. */
export function NoRequests() {
  const { host, session, nav } = usePanel();
  const capture = session.capture.value;
  const overview = session.overview.value;
  const button = (label: string, onClick: () => unknown) => (
    <button type="button" class="button" onClick={onClick}>
      {label}
    </button>
  );
  const storedSessions =
    session.stored.value.length > 0 && button("Stored sessions", () => (nav.view.value = "sessions"));

  if (session.failure.value)
    return (
      <Empty title="This session could not be opened">
        <p role="alert">{session.failure}</p>
        {button("Try again", () => session.open(session.id.value ?? ""))}
      </Empty>
    );
  if (!capture || !overview) return <Empty title="Opening the session…" />;
  if (overview.unreadable.length)
    return (
      <Empty title={`${plural(overview.unreadable.length, "call")} could not be read`}>
        <p>Nothing else in this session looks like an LLM call.</p>
        {button("See why", () => (nav.view.value = "unreadable"))}
      </Empty>
    );
  if (session.live.value && capture.paused)
    return (
      <Empty title="Recording is paused">
        <p>Calls sent now are not captured. Resume with {SHORTCUTS.record}.</p>
        {button("Resume", () => host.capture.setPaused(false))}
      </Empty>
    );

  const [title, next] = !session.live.value
    ? ["This session holds no LLM calls", "It may have been deleted, or its calls went to other APIs."]
    : !session.listening.value
      ? [
          "Import a capture",
          "Drop a HAR or a recorder file here. To record a page, open its DevTools and choose the LLM tab.",
        ]
      : capture.otherRequests > 0 && capture.recorder === "off"
        ? [
            `${plural(capture.otherRequests, "request")} seen, none to an LLM API`,
            "Send a message in your app. Each call appears here as it is sent.",
          ]
        : ["Waiting for LLM calls", "Send a message in your app. Each call appears here as it is sent."];
  return (
    <Empty title={title}>
      <p>{next}</p>
      <p>
        {capture.recorder === "off" ? (
          <>
            If the app calls its provider from a server, the browser never sees the prompt: run{" "}
            <code>coldbyte record</code> and connect to it.
          </>
        ) : (
          "The recorder is attached. Check that your server's SDK uses the base URL that it printed."
        )}
      </p>
      <div class="inline">
        <ConnectButton />
        {button("Import a file", () => document.getElementById("import-file")?.click())}
        {storedSessions}
      </div>
    </Empty>
  );
}
