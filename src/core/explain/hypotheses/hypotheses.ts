// Every hypothesis. Their order here means nothing.
export { accountChanged } from "./account-changed.ts";
export { breakpointIgnored } from "./breakpoint-ignored.ts";
export { cachePinned } from "./cache-pinned.ts";
export { needsMarkers } from "./needs-markers.ts";
export { reasoningLeftOut } from "./reasoning-left-out.ts";
export { routingKeyMissing } from "./routing-key-missing.ts";
export { systemHoisted } from "./system-hoisted.ts";
