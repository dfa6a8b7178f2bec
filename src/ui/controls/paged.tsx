import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { count } from "../../core/common/words.ts";

interface Props<T> {
  items: T[];
  size: number;
  children: (shown: T[]) => ComponentChildren;
}

/** Draws a long list a page at a time, so that no list can stall the panel. */
export function Paged<T>({ items, size, children }: Props<T>) {
  const [limit, setLimit] = useState(size);
  return (
    <>
      {children(items.slice(0, limit))}
      {items.length > limit && <Fold onOpen={() => setLimit(limit + size)}>{count(items.length - limit)} more</Fold>}
    </>
  );
}

export function Fold({ onOpen, children }: { onOpen: () => void; children: ComponentChildren }) {
  const onClick = ({ currentTarget }: { currentTarget: HTMLElement }) => {
    const holder = currentTarget.closest<HTMLElement>("[tabindex]");
    onOpen();
    // A fold that opens fully is gone, and the keyboard must not lose its place with it.
    requestAnimationFrame(() => currentTarget.isConnected || holder?.focus({ preventScroll: true }));
  };
  return (
    <button type="button" class="fold" onClick={onClick}>
      {children}
    </button>
  );
}
