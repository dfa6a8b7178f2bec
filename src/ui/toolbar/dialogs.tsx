import { usePanel } from "../state/panel.ts";
import { FixedRequestsDialog, SaveSessionDialog } from "./har-dialogs.tsx";
import { PricesDialog } from "./prices-dialog.tsx";
import { RecorderDialog } from "./recorder-dialog.tsx";
import { ReportDialog } from "./report-dialog.tsx";

export function Dialogs() {
  const { dialog } = usePanel().nav;
  const name = dialog.value;
  const onClose = () => {
    dialog.value = null;
  };
  if (name === null) return null;
  if (name === "prices") return <PricesDialog onClose={onClose} />;
  if (name === "recorder") return <RecorderDialog onClose={onClose} />;
  if (name === "har") return <SaveSessionDialog onClose={onClose} />;
  if (name === "fixed") return <FixedRequestsDialog onClose={onClose} />;
  return <ReportDialog format={name} onClose={onClose} />;
}
