import type { Exchange } from "../../core/contract/exchange.ts";
import { Problem } from "../controls/dialog.tsx";
import { useLoad } from "../controls/load.ts";
import { Page } from "../controls/tabs.tsx";
import { asCaptured } from "../source/paths.ts";
import { Stack } from "../source/stack.tsx";
import { usePanel } from "../state/panel.ts";
import { Empty } from "../views/empty.tsx";

export function Initiator({ exchange: { initiator, source } }: { exchange: Exchange }) {
  const { sources } = usePanel().host;
  const { value: mapped, error } = useLoad(
    () => (initiator.length ? sources?.stack(initiator) : undefined),
    [initiator],
  );
  if (!initiator.length)
    return (
      <Empty title="No call stack">
        <p>
          {source === "server"
            ? "Your server made this call, and the recorder cannot see its stack."
            : "The capture holds none for this call."}
        </p>
      </Empty>
    );
  const captured = () => initiator.map((frame) => asCaptured(frame, error ? undefined : "not-loaded"));
  return (
    <Page>
      <Problem>{error}</Problem>
      {sources && !mapped && !error ? (
        <p class="faint" role="status">
          Reading the page's source maps…
        </p>
      ) : (
        <Stack frames={mapped ?? captured()} />
      )}
    </Page>
  );
}
