import { keyOrder } from "../../explain/content/key-order.ts";
import { movingInjection } from "../../explain/content/moving-injection.ts";
import type { Patcher } from "../patch.ts";
import { editsOf } from "../patch.ts";

/** Sends what was edited as it was first sent. */
export const restore: Patcher = (problem, session) => {
  const undoes = editsOf(problem, session);
  const { cause } = problem.example;
  const safe = cause === keyOrder && [...undoes].every(({ section }) => section === "tools");
  const sentence = cause === movingInjection ? "Leave it in the history where it was first sent." : undefined;
  return [{ safe, sentence, undoes }];
};
