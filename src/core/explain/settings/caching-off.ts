import { defineCause } from "../cause.ts";

export const cachingOff = defineCause({
  id: "parameter-changed",
  family: "setting",
  needs: "parent",
  remedies: ["keep-setting"],
  find({ turn, parent }) {
    const [path = "", off] = turn.call.rules.offSwitch ?? [];
    const isOff = path && [turn, parent].some(({ prompt }) => prompt.body.value(path) === off);
    return isOff
      ? {
          position: 0,
          doubtful: turn.prompt.body.value(path) !== off,
          subject: path,
          off,
          setting: { path, value: null, safe: true },
        }
      : undefined;
  },
  describe: ({ subject, off }) => ({
    title: "Caching turned off",
    what: `${subject} is set to ${off}, which turns the cache off.`,
    fix: `Leave ${subject} out.`,
  }),
});
