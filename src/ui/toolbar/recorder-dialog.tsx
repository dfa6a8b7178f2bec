import { useState } from "preact/hooks";
import { CopyButton } from "../controls/buttons.tsx";
import { Dialog, Problem } from "../controls/dialog.tsx";
import { messageOf } from "../state/notices.ts";
import { usePanel } from "../state/panel.ts";

const COMMAND = "coldbyte record --upstream https://api.anthropic.com";

export function RecorderDialog({ onClose }: { onClose: () => void }) {
  const { host, session, nav } = usePanel();
  const [problem, setProblem] = useState<string | null>(null);
  const [connecting, setConnecting] = useState(false);
  const state = session.capture.value?.recorder ?? "off";

  if (state !== "off" && !connecting) {
    const disconnect = () => {
      host.capture.disconnectRecorder();
      onClose();
    };
    return (
      <Dialog title="Recorder" onClose={onClose} onSubmit={disconnect}>
        <p>
          {state === "connected"
            ? "Connected. Calls from your server appear in the live session, tagged “server”."
            : "The recorder does not answer. The panel connects again as soon as it does."}
        </p>
        <Problem>{session.capture.value?.recorderProblem}</Problem>
        <div class="inline actions">
          <button type="submit" id="disconnect" class="button">
            Disconnect
          </button>
        </div>
      </Dialog>
    );
  }

  const connect = async (form: FormData) => {
    setConnecting(true);
    setProblem(null);
    try {
      await host.capture.connectRecorder(String(form.get("address")).trim());
      session.openLive();
      nav.view.value = "requests";
      onClose();
    } catch (error) {
      setProblem(messageOf(error));
      setConnecting(false);
    }
  };
  return (
    <Dialog title="Connect to recorder" onClose={onClose} onSubmit={connect}>
      <p>
        DevTools cannot see calls that your app makes from its server. The recorder passes them through and shows them
        here.
      </p>
      <ol class="steps">
        <li>
          Start it with your provider's address:
          <div class="inline">
            <code>{COMMAND}</code>
            <CopyButton text={() => COMMAND}>Copy</CopyButton>
          </div>
        </li>
        <li>Set your SDK's base URL as it says, and restart your server.</li>
        <li>
          <label for="recorder-address">Paste the address that it printed for the panel:</label>
          <input
            id="recorder-address"
            name="address"
            type="text"
            placeholder="http://127.0.0.1:…"
            required
            autofocus
            autocomplete="off"
            spellcheck={false}
          />
        </li>
      </ol>
      <Problem>{problem}</Problem>
      <div class="inline actions">
        <button type="submit" class="button primary" disabled={connecting}>
          {connecting ? "Connecting…" : "Connect"}
        </button>
      </div>
    </Dialog>
  );
}

export function ConnectButton() {
  const { nav, session } = usePanel();
  return session.capture.value?.recorder !== "off" ? null : (
    <button type="button" class="button" onClick={() => (nav.dialog.value = "recorder")}>
      Connect to recorder
    </button>
  );
}
