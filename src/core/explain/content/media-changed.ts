import { contentCause, differsOnlyIn, newBlock, oldBlock } from "./content.ts";
import { historyCompacted } from "./history-compacted.ts";

export const mediaChanged = contentCause({
  id: "media-changed",
  givesWayTo: [historyCompacted],
  claims: (edit, evidence) =>
    edit.type === "edited" &&
    oldBlock(evidence, edit).hasMedia &&
    newBlock(evidence, edit).hasMedia &&
    (oldBlock(evidence, edit).kind === "media" ||
      differsOnlyIn(evidence, edit, ({ type, text }) => type === "media" || /^image\/\w+$/.test(String(text)))),
  describe([edit], evidence) {
    const linked = newBlock(evidence, edit)
      .spelling()
      .leaves.some(({ type, text }) => type === "media" && /^https?:/.test(String(text)));
    return linked
      ? {
          title: "Media URL changed",
          what: "An image or file that was already sent has a new URL, as happens when it is signed again.",
          fix: "Store the URL with the message and resend it unchanged, or upload the file once and refer to it by id.",
        }
      : {
          title: "Media re-encoded",
          what: "An image or file that was already sent now has other bytes.",
          fix: "Resize or encode it once, before it is first sent, and resend those exact bytes.",
        };
  },
});
