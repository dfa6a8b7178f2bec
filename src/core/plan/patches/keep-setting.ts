import { sortedJson } from "../../common/json/sorted.ts";
import { parameterChanged } from "../../explain/settings/parameter-changed.ts";
import { upstreamChanged } from "../../explain/settings/upstream-changed.ts";
import type { Setting } from "../../read/settings.ts";
import { scopeOf } from "../../relate/prefixes.ts";
import type { Turn } from "../../relate/turn.ts";
import type { Draft } from "../../simulate/draft.ts";
import type { Billed } from "../bill.ts";
import type { Patcher } from "../patch.ts";
import { turnsOf } from "../patch.ts";

/** Gives a setting the value that it had before it changed, in the request at fault and in those that follow from it. */
export const keepSetting: Patcher = ({ members, faults, example: { setting, cause } }, session) => {
  // The fix lies in how the requests are routed, and they would then read what the simulator predicts.
  if (!setting)
    return [
      {
        safe: true,
        outsideRequests: true,
        rewrite: cause === upstreamChanged ? toParentsCache : undefined,
        mends: turnsOf(members),
      },
    ];
  const { path, safe } = setting;
  const stated = ({ call }: Turn) => call.settings.find((one) => one.path === path);
  const faultIn = new Map(members.map(({ turn }, i) => [turn, faults[i]]));
  const largest = () => Math.max(...session.flatMap(({ turn }) => Number(turn.prompt.body.value(path)) || []));
  const fixed = setting.largest ? largest() : undefined;
  /** For each request that changes, the one whose value it takes and the value. */
  const changes = new Map<Turn | null, { from: Turn; value: unknown }>();
  for (const { turn } of session) {
    const { parent } = turn;
    const wanted = faultIn.get(turn)?.setting;
    const inherited = changes.get(parent);
    if (!parent || !(wanted || (inherited && stated(turn)?.value === stated(parent)?.value))) continue;
    const value =
      fixed ??
      (wanted?.value !== undefined
        ? wanted.value
        : path.startsWith("header:")
          ? stated(parent)?.value
          : parent.prompt.body.value(path));
    changes.set(turn, inherited ?? { from: parent, value });
  }
  // A value that no request had must be there from the start of the conversation.
  if ((fixed ?? setting.value) !== undefined)
    for (const [turn, change] of [...changes])
      for (let earlier = turn; earlier?.continues && !changes.has(earlier.parent); earlier = earlier.parent)
        changes.set(earlier.parent, change);

  function rewrite(draft: Draft): Draft {
    const change = changes.get(draft.turn);
    if (!change) return draft;
    const { call } = change.from;
    // One switch in an app often sets several fields.
    const beside = draft.rules.settings.flatMap(({ paths, doubtful }) =>
      cause === parameterChanged && !doubtful
        ? paths.filter((other) => sortedJson(valueIn(change.from, other)) !== sortedJson(valueIn(draft.turn, other)))
        : [],
    );
    const isKept = (one: Setting) => one.path === path || beside.includes(one.path);
    const scope = {
      cache: cause === upstreamChanged ? scopeOf(call).cache : draft.scope.cache,
      settings: [...draft.scope.settings.filter((one) => !isKept(one)), ...call.settings.filter(isKept)],
    };
    const fields = Object.fromEntries(beside.map((other) => [other, valueIn(change.from, other)]));
    return { ...draft, scope, fields: { ...draft.fields, ...fields, [path]: change.value ?? undefined } };
  }
  // The simulator knows only the settings whose effect is documented.
  const isSimulated = ({ turn }: Billed) =>
    turn.prefixes.at(1) !== turn.parent?.prefixes.at(1) ||
    [turn, turn.parent].some((one) => one && stated(one)?.doubtful === false);
  return [
    {
      safe,
      rewrite,
      mends: new Set(members.filter((member) => !isSimulated(member)).map(({ turn }) => turn)),
    },
  ];
};

const valueIn = ({ prompt }: Turn, path: string) => prompt.body.value(path);

const toParentsCache = (draft: Draft, parent: Draft | undefined): Draft =>
  parent && draft.turn.continues && parent.turn.call.model === draft.turn.call.model
    ? { ...draft, scope: { ...draft.scope, cache: parent.scope.cache } }
    : draft;
