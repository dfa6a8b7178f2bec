import { useMemo, useState } from "preact/hooks";
import { count } from "../../core/common/words.ts";
import type { Exchange } from "../../core/contract/exchange.ts";
import { CopyButton } from "../controls/buttons.tsx";
import { offsetOfByte } from "../text/offsets.ts";
import { Reader } from "../text/reader.tsx";
import { Caveats } from "./facts.tsx";

export interface Place {
  label: string;
  byte: number;
  hint: string;
}

const PARTS = ["Body", "Headers", "Response"] as const;

function headersOf({ method, url, status, requestHeaders, responseHeaders }: Exchange): string {
  const lines = (headers: object) => Object.entries(headers).map(([name, value]) => `${name}: ${value}`);
  return [
    `${method} ${url}`,
    ...lines(requestHeaders),
    "",
    status ? `Status ${status}` : "No answer",
    ...lines(responseHeaders),
  ].join("\n");
}

export function Raw({ exchange, places }: { exchange: Exchange; places: Place[] }) {
  const [part, setPart] = useState<(typeof PARTS)[number]>("Body");
  const [index, setIndex] = useState(0);
  const text = { Body: String(exchange.body), Headers: headersOf(exchange), Response: exchange.response }[part];
  const byte = part === "Body" ? places[index]?.byte : undefined;
  const caret = useMemo(() => (byte === undefined ? undefined : offsetOfByte(text, byte)), [text, byte]);
  return (
    <div class="raw pane">
      <div class="controls inline">
        {PARTS.map((name) => (
          <button type="button" class="button" aria-pressed={name === part} onClick={() => setPart(name)}>
            {name}
          </button>
        ))}
        <span class="faint">
          {part === "Headers" && "Only headers known to be safe are kept."}
          {part === "Body" && "As sent, with credentials masked."}
          {part === "Response" && exchange.binary && "Binary, shown as base64."}
        </span>
      </div>
      <Caveats caveats={exchange.gaps} />
      {part === "Body" && places.length > 0 && (
        <div class="controls inline places">
          {places.map((place, at) => (
            <label title={place.hint}>
              <input type="radio" name="place" checked={at === index} onChange={() => setIndex(at)} />
              {place.label}: byte {count(place.byte)}
            </label>
          ))}
        </div>
      )}
      <Reader key={part} text={text} caret={caret}>
        <CopyButton text={() => text}>{`Copy ${part.toLowerCase()}`}</CopyButton>
      </Reader>
    </div>
  );
}
