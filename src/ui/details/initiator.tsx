import type { Exchange, Frame } from "../../core/contract/exchange.ts";
import { Table } from "../../figures/table.tsx";
import { Page } from "../controls/tabs.tsx";
import { usePanel } from "../state/panel.ts";
import { Empty } from "../views/empty.tsx";

export function Initiator({ exchange: { initiator, source } }: { exchange: Exchange }) {
  const { host, notices } = usePanel();
  const { openSource } = host;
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
  const place = (frame: Frame) => {
    if (!frame.url) return "(no file)";
    const label = `${frame.url.split(/[?#]/)[0]?.split("/").at(-1) || frame.url}:${frame.line + 1}`;
    return openSource ? (
      <button
        type="button"
        class="link"
        title={`Open ${frame.url} in Sources`}
        onClick={() => openSource(frame).catch(notices.fail)}
      >
        {label}
      </button>
    ) : (
      <span title={frame.url}>{label}</span>
    );
  };
  const columns = [
    { label: "Function", text: (frame: Frame) => <code>{frame.functionName || "(anonymous)"}</code> },
    { label: "Source", text: place },
  ];
  return (
    <Page>
      <Table name="frames" columns={columns} items={initiator} />
    </Page>
  );
}
