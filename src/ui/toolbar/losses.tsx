import { plural } from "../../core/common/words.ts";
import { CAVEATS } from "../../core/contract/caveats.ts";
import { GAPS } from "../../core/contract/exchange.ts";
import { Paged } from "../controls/paged.tsx";
import { usePanel } from "../state/panel.ts";

/** One banner for all that the capture of the open session lacks. */
export function Losses() {
  const { session } = usePanel();
  const { notices = [], errors = [] } = session.overview.value ?? {};
  const gaps = GAPS.flatMap((gap) => {
    const calls = session.rows.value.filter(({ caveats }) => caveats.includes(gap)).length;
    return calls > 0 ? `${plural(calls, "call")}: ${CAVEATS[gap].text}` : [];
  });
  // The last notice of a file is the one that says it was cut off.
  const [first, ...rest] = [
    ...notices.toReversed(),
    ...gaps,
    ...errors.map(({ message }) => `The analysis of a call failed: ${message}`),
  ];
  if (!first) return null;
  return (
    <div class="notice">
      {rest.length === 0 ? (
        <p class="losses">{first}</p>
      ) : (
        <details class="losses">
          <summary>
            {first} ({plural(rest.length, "more notice")})
          </summary>
          <Paged items={rest} size={100}>
            {(shown) => (
              <ul>
                {shown.map((text, index) => (
                  <li key={index}>{text}</li>
                ))}
              </ul>
            )}
          </Paged>
        </details>
      )}
    </div>
  );
}
