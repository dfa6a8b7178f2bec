import { useMemo, useState } from "preact/hooks";
import { count, plural } from "../../core/common/words.ts";
import { Line } from "../../figures/lines.tsx";
import { Paged } from "../controls/paged.tsx";
import { Page } from "../controls/tabs.tsx";
import type { Details } from "../host.ts";
import { find, matchCount } from "../text/find.ts";
import { TextWindow } from "../text/window.tsx";
import { Block } from "./block.tsx";

const SECTIONS = { tools: "Tools", system: "System", messages: "Messages" };

export function Prompt({ details: { blocks, answer } }: { details: Details }) {
  const [query, setQuery] = useState("");
  const shown = useMemo(
    () =>
      blocks
        .map((block) => ({ block, marks: query ? find(block.text, query) : undefined }))
        .filter(({ marks }) => !marks || marks.length),
    [blocks, query],
  );
  const inAnswer = find(answer, query);
  const sections = [...new Set(shown.map(({ block }) => block.section))];
  return (
    <>
      <div class="controls inline">
        <input
          type="search"
          class="find"
          placeholder="Search the prompt and answer"
          aria-label="Search the prompt and answer"
          value={query}
          onInput={(event) => setQuery(event.currentTarget.value)}
        />
        <span class="faint" role="status">
          {query
            ? `In ${count(shown.length)} of ${plural(blocks.length, "block")}${inAnswer.length ? ", and the answer" : ""}`
            : `${plural(blocks.length, "block")}, in cache order`}
        </span>
      </div>
      <Page key={query}>
        {sections.map((section) => {
          const items = shown.filter(({ block }) => block.section === section);
          return (
            <div key={section} class="stack">
              <h2>
                {SECTIONS[section]}{" "}
                <small class="faint">
                  ≈{" "}
                  {plural(
                    items.reduce((sum, { block }) => sum + block.tokens, 0),
                    "token",
                  )}
                </small>
              </h2>
              <div class="lines blocks">
                <Paged items={items} size={query ? 10 : 60}>
                  {(page) =>
                    page.map(({ block, marks }) => (
                      <Block block={block} marks={marks} note={marks && `${matchCount(marks)} found`} />
                    ))
                  }
                </Paged>
              </div>
            </div>
          );
        })}
        {(!query || inAnswer.length > 0) && (
          <div class="stack answer">
            <h2>Answer</h2>
            {answer ? (
              <div class="lines">
                <Line tone="same">
                  <TextWindow text={answer} marks={inAnswer} focus={inAnswer[0]?.[0]} />
                </Line>
              </div>
            ) : (
              <p class="faint">The capture holds no answer text.</p>
            )}
          </div>
        )}
      </Page>
    </>
  );
}
