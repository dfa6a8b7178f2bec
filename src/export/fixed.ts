import type { Exchange, Headers } from "../core/contract/exchange.ts";
import type { FixedRequest } from "../core/contract/views.ts";

/** What a fixed request keeps of the exchange that it stands for. */
export type Envelope = Omit<Exchange, "body" | "response" | "responseHeaders" | "binary">;

export const envelopeOf = ({ body, response, responseHeaders, binary, ...envelope }: Exchange): Envelope => envelope;

/** These requests were never sent, so they have no response, and no usage that could pass for reported. */
export function* fixedExchanges(
  requests: Iterable<FixedRequest>,
  envelopeFor: (id: string) => Envelope,
): Iterable<Exchange> {
  for (const request of requests) {
    const envelope = envelopeFor(request.id);
    yield {
      ...envelope,
      requestHeaders: headersOf(envelope.requestHeaders, request),
      body: request.body,
      response: "",
      responseHeaders: {},
      gaps: [...envelope.gaps.filter((gap) => !gap.startsWith("response")), "unsent"],
      timing: { ...envelope.timing, firstTokenMs: null },
    };
  }
}

function headersOf(sent: Headers, { headers, betas }: FixedRequest): Headers {
  const all: Record<string, string | null> = { ...sent, ...headers, "content-length": null };
  if (betas)
    all["anthropic-beta"] = [...new Set([...(all["anthropic-beta"]?.split(/\s*,\s*/) ?? []), ...betas])].join();
  return Object.fromEntries(Object.entries(all).flatMap(([name, value]) => (value === null ? [] : [[name, value]])));
}
