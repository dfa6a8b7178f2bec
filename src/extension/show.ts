import type { Host } from "../ui/host.ts";
import { mount } from "../ui/mount.tsx";
import type { Panel } from "../ui/state/panel.ts";
import { onUncaught } from "./uncaught.ts";

export function show(host: Host): Panel {
  const panel = mount(document.getElementById("root") as HTMLElement, host);
  onUncaught(panel.notices.fail);
  return panel;
}

export function setDark(dark: boolean): void {
  document.documentElement.dataset.theme = dark ? "dark" : "light";
}
