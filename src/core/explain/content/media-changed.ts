import { contentCause, differsOnlyIn, newBlock, oldBlock } from "./content.ts";

export const mediaChanged = contentCause({
  id: "media-changed",
  claims: (edit, scene) =>
    edit.type === "edited" &&
    oldBlock(scene, edit).hasMedia &&
    newBlock(scene, edit).hasMedia &&
    (oldBlock(scene, edit).kind === "media" ||
      differsOnlyIn(scene, edit, ({ type, text }) => type === "media" || /^image\/\w+$/.test(text))),
  explain([edit], scene) {
    const linked = newBlock(scene, edit)
      .spelling()
      .leaves.some(({ type, text }) => type === "media" && /^https?:/.test(text));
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
