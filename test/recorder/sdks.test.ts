import { json } from "node:stream/consumers";
import { createAnthropic } from "@ai-sdk/anthropic";
import { createOpenAI } from "@ai-sdk/openai";
import Anthropic from "@anthropic-ai/sdk";
import { GoogleGenAI } from "@google/genai";
import { streamText } from "ai";
import OpenAI from "openai";
import { afterEach, expect, test, vi } from "vitest";
import { settingsFor } from "../../src/cli/record/sdks.ts";
import { recordFrom, serve, standIn } from "./support.ts";

const apiKey = "not-a-real-key";
const messages = [{ role: "user", content: "你好 🙂" }];

const geminiStub = () =>
  serve(async (request, response) => {
    const { contents } = await json(request);
    response.writeHead(request.headers["x-goog-api-key"] === apiKey ? 200 : 401, {
      "content-type": "text/event-stream",
    });
    for (const [i, text] of ["You said ", contents[0].parts[0].text].entries()) {
      const candidates = [{ content: { role: "model", parts: [{ text }] }, ...(i && { finishReason: "STOP" }) }];
      const usageMetadata = { promptTokenCount: 9, candidatesTokenCount: 2 + i };
      response.write(`data: ${JSON.stringify({ candidates, usageMetadata })}\r\n\r\n`);
    }
    response.end();
  });
const standInUrl = async () => (await standIn()).url;
const viaAiSdk = (model) => streamText({ model, messages, maxRetries: 0 }).textStream;

// None is given a base URL: each reads the setting that the recorder prints for it.
const SDKS = [
  {
    sdk: "Anthropic SDK",
    api: "anthropic-messages",
    stream: () =>
      new Anthropic({ apiKey }).messages.create({ model: "claude-sonnet-4-6", max_tokens: 99, messages, stream: true }),
  },
  {
    sdk: "OpenAI SDK",
    api: "openai-chat",
    stream: () =>
      new OpenAI({ apiKey }).chat.completions.create({
        model: "gpt-5.4",
        messages,
        stream: true,
        stream_options: { include_usage: true },
      }),
  },
  {
    sdk: "OpenAI SDK",
    api: "openai-responses",
    stream: () => new OpenAI({ apiKey }).responses.create({ model: "gpt-5.6-terra", input: messages, stream: true }),
  },
  {
    sdk: "Gemini SDK",
    api: "gemini-generate",
    upstream: geminiStub,
    stream: () =>
      new GoogleGenAI({ apiKey }).models.generateContentStream({ model: "gemini-2.5-flash", contents: "你好 🙂" }),
  },
  {
    sdk: "AI SDK with Anthropic",
    api: "anthropic-messages",
    stream: () => viaAiSdk(createAnthropic({ apiKey })("claude-sonnet-4-6")),
  },
  { sdk: "AI SDK with OpenAI", api: "openai-responses", stream: () => viaAiSdk(createOpenAI({ apiKey })("gpt-5.4")) },
];

afterEach(() => vi.unstubAllEnvs());

test.each(SDKS)(
  "$sdk streams $api through the recorder as it does directly",
  async ({ sdk, api, stream, upstream = standInUrl }) => {
    const direct = await upstream();
    const recorder = await recordFrom(direct);
    async function eventsFrom(origin) {
      const { setting } = settingsFor(new URL(direct), origin).find((one) => one.sdk.includes(sdk));
      vi.stubEnv(...setting.split("="));
      const events = [];
      for await (const event of await stream()) {
        events.push(
          JSON.stringify(event, (key, value) =>
            /^(id|item_id|created|created_at|sdkHttpResponse)$/.test(key) ? 0 : value,
          ),
        );
      }
      return events;
    }

    const expected = await eventsFrom(direct);
    expect(expected.length).toBeGreaterThan(1);
    expect(await eventsFrom(recorder.url)).toEqual(expected);
    const { report } = await recorder.close();
    expect(report.requests).toMatchObject([{ api, source: "server", caveats: [], firstTokenMs: expect.any(Number) }]);
    expect(report.totals.output).toBeGreaterThan(2);
  },
);
