import type { ComponentChildren } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Range } from "../../core/contract/views.ts";
import { Line } from "../../figures/lines.tsx";
import { bringIntoView } from "../controls/scroll.ts";
import { Stepper, wrapped } from "../controls/stepper.tsx";
import { Page } from "../controls/tabs.tsx";
import { find, matchCount } from "./find.ts";
import { TextWindow } from "./window.tsx";

/** A long text with a find box, opened at `caret`. Children join the controls. */
export function Reader({ text, caret, children }: { text: string; caret?: number; children?: ComponentChildren }) {
  const [query, setQuery] = useState("");
  const [index, setIndex] = useState(0);
  const found = useMemo(() => find(text, query), [text, query]);
  const focus = found[index]?.[0] ?? caret;
  const atCaret: Range[] =
    caret === undefined ? [] : [[caret, caret + ((text.codePointAt(caret) ?? 0) > 0xffff ? 2 : 1)]];
  const root = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => setQuery(""), [caret]);
  useLayoutEffect(() => {
    bringIntoView(root.current?.querySelector(".caret"), "center");
  }, [focus]);
  return (
    <div class="reader pane" ref={root}>
      <div class="controls inline">
        <input
          type="search"
          class="find"
          placeholder="Find"
          aria-label="Find in this text"
          value={query}
          onInput={(event) => {
            setQuery(event.currentTarget.value);
            setIndex(0);
          }}
          onKeyDown={(event) => {
            if (event.key !== "Enter") return;
            event.preventDefault();
            setIndex(wrapped(index + (event.shiftKey ? -1 : 1), found.length));
          }}
        />
        {query && (
          <Stepper noun="match" index={index} total={found.length} totalText={matchCount(found)} onStep={setIndex} />
        )}
        {children}
      </div>
      <Page>
        <Line tone="same">
          <TextWindow key={focus} text={text} focus={focus} caret={focus} marks={found.length ? found : atCaret} />
        </Line>
      </Page>
    </div>
  );
}
