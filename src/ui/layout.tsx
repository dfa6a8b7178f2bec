import { useSignal } from "@preact/signals";
import { useEffect } from "preact/hooks";
import { usePanel } from "./state/panel.ts";
import { Banners } from "./toolbar/banners.tsx";
import { Dialogs } from "./toolbar/dialogs.tsx";
import { useShortcuts } from "./toolbar/shortcuts.ts";
import { Toolbar } from "./toolbar/toolbar.tsx";
import { Status } from "./views/status.tsx";
import { Views } from "./views/views.tsx";

export function Layout() {
  useShortcuts();
  return (
    <div class="panel">
      <header>
        <h1 class="unseen">Coldbyte</h1>
        <Toolbar />
        <Banners />
      </header>
      <main>
        <Views />
        <DropZone />
      </main>
      <Status />
      <Dialogs />
    </div>
  );
}

function DropZone() {
  const { files } = usePanel();
  const over = useSignal(false);
  useEffect(() => {
    const onDrag = (event: DragEvent) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      over.value = event.type === "dragover" || (event.type === "dragleave" && event.relatedTarget !== null);
      if (event.type === "drop") files.import([...event.dataTransfer.files]);
    };
    for (const type of ["dragover", "dragleave", "drop"] as const) document.addEventListener(type, onDrag);
  }, []);
  return over.value ? <div class="drop-zone">Drop a HAR or a recorder file to import it</div> : null;
}
