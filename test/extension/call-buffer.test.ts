import { expect, test } from "vitest";
import { EntryReader } from "../../src/capture/entry.ts";
import { CallBuffer } from "../../src/extension/live/call-buffer.ts";
import { messagesBody, noise } from "../support/stub-api.ts";

function fill(room, bodyOf, count) {
  const reader = new EntryReader();
  return Array.from({ length: count }, (_, i) => {
    const request = { method: "POST", url: "http://localhost/v1/messages", postData: { text: bodyOf(i) } };
    const [exchange] = reader.read({ startedDateTime: new Date(i), request, response: { status: 0 } }, i);
    room.add(exchange);
    return exchange;
  });
}

test("repeated text takes no room", () => {
  const room = new CallBuffer(1_000_000);
  const added = fill(room, (i) => messagesBody(`question ${i}`, { system: noise(0, 100_000) }), 50);
  expect([...room.exchanges()]).toEqual(added);
  expect(room.dropped).toBe(0);
});

test("a full room lets the oldest calls go, and counts them", () => {
  const room = new CallBuffer(1_000_000);
  const added = fill(room, (i) => messagesBody(noise(i, 10_000)), 500);
  expect(room.dropped).toBeGreaterThanOrEqual(400);
  expect(room.dropped).toBeLessThan(440);
  expect([...room.exchanges()]).toEqual(added.slice(room.dropped));
});
