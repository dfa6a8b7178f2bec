import { groupBy } from "../common/lists.ts";
import type { Fault } from "../explain/cause.ts";
import type { Billed } from "./bill.ts";

/** One thing to change in one place: the faults of one cause and subject. */
export interface Problem {
  /** The same for the same fault in another session. */
  key: string;
  members: Billed[];
  /** One for each member. */
  faults: Fault[];
  /** The fault of its dearest request. */
  example: Fault;
  exampleIn: Billed;
}

export function problemsOf(session: Billed[]): Problem[] {
  const seen = session.flatMap((member) => member.faults.map((fault) => ({ member, fault })));
  return [...groupBy(seen, ({ fault }) => [fault.cause.id, fault.subject ?? []].flat().join(":"))].map(
    ([key, group]) => ({
      key,
      members: group.map(({ member }) => member),
      faults: group.map(({ fault }) => fault),
      example: group[0].fault,
      exampleIn: group[0].member,
    }),
  );
}

export const isMendable = ({ example, members }: Problem): boolean =>
  example.remedies.length > 0 && !(example.harmlessOnce && members.length === 1);
