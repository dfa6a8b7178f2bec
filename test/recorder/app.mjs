// An app as a user would write it: real SDKs, and no base URL in the code.
import { createAnthropic } from "@ai-sdk/anthropic";
import Anthropic from "@anthropic-ai/sdk";
import { GoogleGenAI } from "@google/genai";
import { generateText } from "ai";
import OpenAI from "openai";

for (const name of ["ANTHROPIC", "OPENAI", "GOOGLE_GEMINI", "GOOGLE_VERTEX"]) {
  if (!process.env[`${name}_BASE_URL`]?.startsWith("http://127.0.0.1:")) throw new Error(`${name} is not redirected`);
}

const apiKey = "not-a-real-key";
const messages = [{ role: "user", content: "Hello" }];
await new Anthropic({ apiKey }).messages.stream({ model: "claude-sonnet-4-6", max_tokens: 9, messages }).done();
await new OpenAI({ apiKey }).responses.create({ model: "gpt-5.4", input: messages });
for (const vertexai of [false, true])
  await new GoogleGenAI({ apiKey, vertexai }).models.generateContent({ model: "gemini-2.5-flash", contents: "Hello" });
if (process.argv.includes("--ai-sdk"))
  await generateText({ model: createAnthropic({ apiKey })("claude-sonnet-4-6"), messages });
