import { expect, test } from "vitest";
import { Notices } from "../../src/ui/state/notices.ts";
import { Session } from "../../src/ui/state/session.ts";
import { row } from "./rows.ts";

/** A session whose updates the test sends itself, by session id. */
function start() {
  const send = {};
  const host = {
    capture: { watch: (onChange) => onChange({ sessionId: "live" }) },
    service: {
      watchSessions: async () => {},
      open: async (id, onUpdate) => {
        if (id === "broken") throw new Error("The store is closed.");
        send[id] = onUpdate;
      },
    },
  };
  return { session: new Session(host, new Notices()), send };
}

const rows = (from, ...numbers) => ({ type: "rows", from, rows: numbers.map((number) => row(number)) });
const shown = (session) => session.rows.value.map(({ number }) => number);

test("the list never shrinks while its rows are sent again in batches", () => {
  const { session, send } = start();
  send.live(rows(0, 1, 2, 3));
  send.live(rows(0, 4));
  expect(shown(session)).toEqual([1, 2, 3]);
  send.live(rows(1, 5, 6, 7));
  expect(shown(session)).toEqual([4, 5, 6, 7]);
});

test("a list that really is shorter shows once the overview follows", () => {
  const { session, send } = start();
  send.live(rows(0, 1, 2, 3));
  send.live(rows(2));
  send.live({ type: "overview", overview: {} });
  expect(shown(session)).toEqual([1, 2]);
});

test("late updates of the session before are ignored, and a failure to open is kept for the user", async () => {
  const { session, send } = start();
  await session.open("broken");
  send.live(rows(0, 1));
  expect(shown(session)).toEqual([]);
  expect(session.failure.value).toBe("The store is closed.");
});
