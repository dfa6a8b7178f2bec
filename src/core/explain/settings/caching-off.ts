import { defineCause } from "../cause.ts";

export const cachingOff = defineCause({
  id: "parameter-changed",
  family: "setting",
  needs: "parent",
  remedies: ["keep-setting"],
  find({ turn }) {
    const { offSwitch } = turn.call.rules;
    return offSwitch && turn.prompt.body.value(offSwitch) === false
      ? { position: 0, subject: offSwitch, setting: { path: offSwitch, value: null, safe: true } }
      : undefined;
  },
  describe: ({ subject }) => ({
    title: "Caching turned off",
    what: `The request sets ${subject} to false, so the server reads nothing from its cache.`,
    fix: `Leave ${subject} out.`,
  }),
});
