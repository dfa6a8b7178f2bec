import { defineCause } from "../cause.ts";

export const tooManyBreakpoints = defineCause({
  id: "too-many-breakpoints",
  family: "breakpoints",
  needs: "refusal",
  remedies: ["breakpoints"],
  find({ turn: { call } }) {
    const rule = call.rules.breakpoints;
    const stated = call.prompt.markers.length + (call.prompt.body.has("cache_control") ? 1 : 0);
    return rule && call.status === 400 && stated > rule.most ? { position: 0, stated, rule } : undefined;
  },
  describe: ({ stated, rule }, { turn }) => ({
    title: "Too many breakpoints",
    what: `The request has ${stated} breakpoints, and ${turn.call.rules.provider} refuses more than ${rule.most}.`,
    fix: `Remove ${rule.name} from older messages when marking the newest one.`,
  }),
});
