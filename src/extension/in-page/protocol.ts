import * as v from "valibot";

// What the script in the page tells the extension. A page can forge all of it, so the extension checks it by this schema.

const Time = v.pipe(v.number(), v.minValue(0), v.maxValue(8e15));
const Url = v.pipe(v.string(), v.maxLength(2 ** 21), v.url());
const Headers = v.pipe(v.array(v.tuple([v.string(), v.string()])), v.maxLength(1000));

const Request = v.object({
  type: v.literal("request"),
  url: Url,
  headers: Headers,
  stack: v.string(),
  /** A wrapper of the page's stood between the script and the browser, and may have changed the request. */
  wrapped: v.boolean(),
});

const Response = v.object({
  type: v.literal("response"),
  /** Empty when a wrapper made the response. */
  url: v.union([v.literal(""), Url]),
  status: v.pipe(v.number(), v.integer(), v.minValue(0), v.maxValue(999)),
  headers: Headers,
});

const CallEvent = v.variant("type", [
  /** The request's body comes in slices, before the request. */
  v.object({ type: v.literal("body"), text: v.string() }),
  Request,
  Response,
  /** What the page has read of the response. A binary one has a character for each byte. */
  v.object({ type: v.literal("text"), text: v.string() }),
  v.object({ type: v.literal("end"), how: v.picklist(["complete", "cut", "page-left"]) }),
]);

export const Reading = v.object({
  document: v.string(),
  isTop: v.boolean(),
  /** `serial` rises within a call, so that an event which comes twice can be told. */
  events: v.array(v.intersect([v.object({ call: v.string(), serial: v.number(), at: Time }), CallEvent])),
  /** How many events this document has given, these included. */
  count: v.number(),
  /** Events are waiting that did not fit. */
  more: v.boolean(),
  /** Since the last reading, the page has used something whose calls only DevTools can see. */
  usedWorker: v.boolean(),
  usedSocket: v.boolean(),
  failure: v.nullable(v.string()),
});

export type CallEvent = v.InferOutput<typeof CallEvent>;
export type RequestEvent = v.InferOutput<typeof Request>;
export type ResponseEvent = v.InferOutput<typeof Response>;
export type Reading = v.InferOutput<typeof Reading>;
export type PageEvent = Reading["events"][number];

/** The last reading that reached the extension. */
export type Receipt = Pick<Reading, "document" | "count">;

/** One opening of DevTools. Its key never leaves memory. */
export interface Reader {
  id: string;
  key: number[];
}
