import type { Subject } from "../../export/brief-subject.ts";
import { CopyButton } from "../controls/buttons.tsx";
import { usePanel } from "../state/panel.ts";

export function CopyBrief({ finding, id }: Subject) {
  const { host } = usePanel();
  return <CopyButton text={() => host.service.brief({ finding, id })}>Copy fix brief</CopyButton>;
}
