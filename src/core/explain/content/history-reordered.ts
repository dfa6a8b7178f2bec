import { plural } from "../../common/words.ts";
import { contentCause } from "./content.ts";
import { staticAfterDynamic } from "./static-after-dynamic.ts";

export const historyReordered = contentCause({
  id: "history-reordered",
  givesWayTo: [staticAfterDynamic],
  claims: ({ section, twin, type }, { alignment }) =>
    twin !== undefined && (section === "messages" || (type === "removed" && twin >= alignment.after.systemEnd)),
  describe: (edits) => ({
    title: "History reordered",
    what: `The history has the same content in another order: ${plural(Math.ceil(edits.length / 2), "block")} moved.`,
    fix: "Keep messages in the order in which they were first sent; sort parallel results by call, and break ties between equal timestamps.",
  }),
});
