import { render } from "preact";
import type { Host } from "./host.ts";
import { Layout } from "./layout.tsx";
import { createPanel, type Panel, PanelContext } from "./state/panel.ts";
import "./panel.css";

export function mount(root: HTMLElement, host: Host): Panel {
  const panel = createPanel(host);
  render(
    <PanelContext.Provider value={panel}>
      <Layout />
    </PanelContext.Provider>,
    root,
  );
  return panel;
}
