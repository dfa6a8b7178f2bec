import { count, plural } from "../../core/common/words.ts";
import { usePanel } from "../state/panel.ts";

/** An export takes no filter, since a miss is judged by the requests around it. */
export function WholeSession() {
  const { session, nav } = usePanel();
  return nav.narrowed.value ? (
    <p class="note whole-session">
      This covers all {plural(session.rows.value.length, "request")}, not only the {count(nav.shown.value.length)} that
      the filter shows.
    </p>
  ) : null;
}
