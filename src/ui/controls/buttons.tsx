import { useSignal } from "@preact/signals";
import type { ButtonHTMLAttributes } from "preact";

const ICONS = {
  record: "M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2M8 6a2 2 0 1 0 0 4 2 2 0 0 0 0-4M8 7.3v1.4",
  stop: "M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2M6.3 6.3h3.4v3.4H6.3zM8 7v2M7 8h2",
  clear: "M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2M3.8 3.8l8.4 8.4",
  import: "M8 10.5v-8M5 5.3l3-3 3 3M3 10.5v3h10v-3",
  export: "M8 2v8M5 7.3l3 3 3-3M3 10.5v3h10v-3",
  server: "M2.5 2.8h11v4.2h-11zM2.5 9h11v4.2h-11zM5 4.9h.5M5 11.1h.5",
  prices: "M10.8 5.3C10.4 3.2 5.2 3 5.2 5.8c0 2.7 5.8 1.5 5.8 4.4 0 2.8-5.6 2.8-6 .3M8 1.8v1.8M8 12.4v1.8",
  close: "M4 4l8 8M12 4l-8 8",
  up: "M4 10l4-4 4 4",
  down: "M4 6l4 4 4-4",
  rename: "M3 13v-2.5L10.5 3 13 5.5 5.5 13z",
  delete: "M3 4.5h10M6.5 2.5h3M4.5 4.5v9h7v-9",
};

interface IconProps extends ButtonHTMLAttributes<HTMLButtonElement> {
  icon: keyof typeof ICONS;
  label: string;
  /** A word beside the icon, where there is room. It must occur in the label. */
  caption?: string;
}

export function IconButton({ icon, label, caption, ...button }: IconProps) {
  return (
    <button type="button" class={`icon ${icon}`} title={label} aria-label={label} {...button}>
      <svg viewBox="0 0 16 16" aria-hidden="true">
        <path d={ICONS[icon]} />
      </svg>
      {caption && <span>{caption}</span>}
    </button>
  );
}

export function CopyButton({ text, children }: { text: () => string | Promise<string>; children: string }) {
  const outcome = useSignal<string | null>(null);
  const onClick = async () => {
    outcome.value = copy(await text()) ? "Copied" : "The browser refused to copy";
    setTimeout(() => (outcome.value = null), 2000);
  };
  return (
    <button type="button" class="button copy" aria-live="polite" onClick={onClick}>
      {outcome.value ?? children}
    </button>
  );
}

/** DevTools' permissions policy can deny navigator.clipboard to a panel; the copy command is always allowed. */
function copy(text: string): boolean {
  const fill = (event: ClipboardEvent) => {
    event.clipboardData?.setData("text/plain", text);
    event.preventDefault();
  };
  document.addEventListener("copy", fill);
  const copied = document.execCommand("copy");
  document.removeEventListener("copy", fill);
  return copied;
}
