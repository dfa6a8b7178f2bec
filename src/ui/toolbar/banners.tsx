import type { ComponentChildren } from "preact";
import { percent, plural } from "../../core/common/words.ts";
import { IconButton } from "../controls/buttons.tsx";
import { usePanel } from "../state/panel.ts";
import { Losses } from "./losses.tsx";

/** States that the user should know of, each with the way out. */
export function Banners() {
  const { host, session, nav, notices, files } = usePanel();
  const capture = session.capture.value;
  const importing = files.importing.value;
  const elsewhere = capture?.storedElsewhere;
  const live = session.live.value;
  const saveUnsaved = async (id: string) => {
    if (id !== session.id.value) await session.open(id);
    nav.dialog.value = "har";
  };
  const partial = session.rows.value.some((row) => row.caveats.includes("partial"));
  return (
    <div class="banners" aria-live="polite">
      {importing && (
        <Banner tone="info" action="Cancel" onAction={() => files.cancelImport()}>
          Importing {importing.name} <progress value={importing.share} aria-label="Import progress" />{" "}
          <span aria-hidden="true">{percent(importing.share)}</span>
        </Banner>
      )}
      {capture?.unsaved && (
        <div class="notice error">
          <p>
            {plural(capture.unsaved.count, "call")} could not be stored and will be lost when DevTools closes.{" "}
            {capture.unsaved.reason}
          </p>
          {capture.unsaved.sessionIds.map((id, index, { length }) => (
            <button key={id} type="button" class="link" onClick={() => saveUnsaved(id)}>
              Save session{length > 1 && ` ${index + 1}`}
            </button>
          ))}
        </div>
      )}
      {!live && session.listening.value && (
        <Banner tone="info" action="Back to live" onAction={() => session.openLive()}>
          This is a stored session. {capture?.paused ? "Recording is paused." : "New calls go to the live one."}
        </Banner>
      )}
      {live && capture?.paused && session.rows.value.length > 0 && (
        <Banner action="Resume" onAction={() => host.capture.setPaused(false)}>
          Recording is paused. Calls sent now are not captured.
        </Banner>
      )}
      {capture?.failure && (
        <div class="notice error">
          <p>Capture failed, so calls may be missing: {capture.failure}</p>
        </div>
      )}
      {live && capture?.pageReached === false && (
        <Banner>
          The browser does not let Coldbyte into this page, so calls that are cancelled or cut off may be lost. If this
          is your app, close DevTools and open it again.
        </Banner>
      )}
      <Losses key={session.id.value} />
      {capture?.recorder === "reconnecting" && (
        <Banner tone="info" action="Disconnect" onAction={() => host.capture.disconnectRecorder()}>
          The recorder has stopped, or does not answer. The panel connects again as soon as it is back.
        </Banner>
      )}
      {live && elsewhere && elsewhere.sessionId !== session.id.value && (
        <Banner tone="info" action="Open it" onAction={() => session.open(elsewhere.sessionId)}>
          An earlier session already holds {plural(elsewhere.count, "call")} of this recorder.
        </Banner>
      )}
      {partial && capture?.recorder === "off" && (
        <Banner action="Connect to recorder" onAction={() => (nav.dialog.value = "recorder")}>
          Partial view: the app's server finishes these prompts. Run <code>coldbyte record</code> to see all of them.
        </Banner>
      )}
      {notices.all.value.map((notice) => (
        <div key={notice.text} class={`notice ${notice.error ? "error" : ""}`}>
          <p>{notice.text}</p>
          <IconButton icon="close" label="Dismiss" onClick={() => notices.dismiss(notice)} />
        </div>
      ))}
    </div>
  );
}

interface Props {
  tone?: "info";
  action?: string;
  onAction?: () => void;
  children: ComponentChildren;
}

function Banner({ tone, action, onAction, children }: Props) {
  return (
    <div class={`notice ${tone ?? ""}`}>
      <p>{children}</p>
      {action && (
        <button type="button" class="link" onClick={onAction}>
          {action}
        </button>
      )}
    </div>
  );
}
