// One conversation, spelled in each wire format. `mark()` is called once for each unit, in cache order.

const sse = (events) =>
  events.map(([name, data]) => `${name ? `event: ${name}\n` : ""}data: ${JSON.stringify(data)}\n\n`).join("");
const pieces = (answer) => answer.match(/.{1,24}/gsu) ?? [];
const texts = (text) => [text ?? []].flat();
const total = ({ uncached, write, read }) => uncached + write + read;
const some = (key, list) => (list.length ? { [key]: list } : {});

const anthropic = {
  api: "anthropic-messages",
  model: "claude-sonnet-4-6",
  cache: { breakpoints: true },
  url: () => "https://api.anthropic.com/v1/messages",
  body({ model, tools, system, messages }, mark, ttl) {
    const marked = (block) => (mark() ? { ...block, cache_control: { type: "ephemeral", ...ttl } } : block);
    const head = {
      ...some(
        "tools",
        tools.map(({ name, description, schema }) => marked({ name, description, input_schema: schema })),
      ),
      ...(system && { system: [marked({ type: "text", text: system })] }),
    };
    const content = ({ role, reasoning, image, text, call, id }) => [
      ...(reasoning ? [{ type: "thinking", thinking: reasoning, signature: "c2lnbmF0dXJl" }] : []),
      ...(image ? [{ type: "image", source: { type: "base64", media_type: "image/png", data: image } }] : []),
      ...texts(text).map((one) =>
        role === "tool" ? { type: "tool_result", tool_use_id: id, content: one } : { type: "text", text: one },
      ),
      ...(call ? [{ type: "tool_use", id: call.id, name: call.name, input: call.args }] : []),
    ];
    const history = messages.map((message) => ({
      role: message.role === "assistant" ? "assistant" : "user",
      content: content(message).map(marked),
    }));
    return { model, max_tokens: 1024, messages: history, ...head };
  },
  response({ id, model, answer, usage, stream, long }) {
    const longWrite = long ? usage.write : (usage.longWrite ?? 0);
    const counts = {
      input_tokens: usage.uncached,
      cache_creation_input_tokens: usage.write,
      cache_read_input_tokens: usage.read,
      cache_creation: {
        ephemeral_5m_input_tokens: usage.write - longWrite,
        ephemeral_1h_input_tokens: longWrite,
      },
    };
    const message = { id, type: "message", role: "assistant", model };
    if (!stream)
      return JSON.stringify({
        ...message,
        content: [{ type: "text", text: answer }],
        usage: { ...counts, output_tokens: usage.output },
      });
    const events = [
      { type: "message_start", message: { ...message, content: [], usage: { ...counts, output_tokens: 1 } } },
      { type: "content_block_start", index: 0, content_block: { type: "text", text: "" } },
      ...pieces(answer).map((text) => ({ type: "content_block_delta", index: 0, delta: { type: "text_delta", text } })),
      {
        type: "message_delta",
        delta: { stop_reason: "end_turn" },
        usage: { input_tokens: null, output_tokens: usage.output },
      },
      { type: "message_stop" },
    ];
    return sse(events.map((event) => [event.type, event]));
  },
};

const chat = {
  api: "openai-chat",
  model: "gpt-4.1",
  cache: { step: 128, lifetime: 30 * 60_000 },
  url: () => "https://api.openai.com/v1/chat/completions",
  body: ({ model, tools, system, messages }) => ({
    model,
    messages: [
      ...(system ? [{ role: "system", content: system }] : []),
      ...messages.map(({ role, reasoning, image, text, call, id }) => ({
        role,
        ...(id && { tool_call_id: id }),
        ...(reasoning && { reasoning_content: reasoning }),
        content:
          image || Array.isArray(text)
            ? [
                ...(image ? [{ type: "image_url", image_url: { url: `data:image/png;base64,${image}` } }] : []),
                ...texts(text).map((one) => ({ type: "text", text: one })),
              ]
            : (text ?? null),
        ...(call && {
          tool_calls: [
            { id: call.id, type: "function", function: { name: call.name, arguments: JSON.stringify(call.args) } },
          ],
        }),
      })),
    ],
    ...some(
      "tools",
      tools.map(({ name, description, schema }) => ({
        type: "function",
        function: { name, description, parameters: schema },
      })),
    ),
  }),
  response({ id, model, answer, usage, stream }) {
    const counts = {
      prompt_tokens: total(usage),
      completion_tokens: usage.output,
      prompt_tokens_details: { cached_tokens: usage.read, ...(usage.write && { cache_write_tokens: usage.write }) },
    };
    if (!stream)
      return JSON.stringify({
        id,
        model,
        choices: [{ index: 0, message: { role: "assistant", content: answer }, finish_reason: "stop" }],
        usage: counts,
      });
    const chunks = [
      ...pieces(answer).map((content) => ({ choices: [{ index: 0, delta: { content }, finish_reason: null }] })),
      { choices: [{ index: 0, delta: {}, finish_reason: "stop" }] },
      { choices: [], usage: counts },
    ];
    return `${sse(chunks.map((chunk) => ["", { id, model, ...chunk }]))}data: [DONE]\n\n`;
  },
};

const responses = {
  api: "openai-responses",
  model: "gpt-5.4",
  cache: chat.cache,
  url: () => "https://api.openai.com/v1/responses",
  body: ({ model, tools, system, messages }) => ({
    model,
    ...(system && { instructions: system }),
    ...some(
      "tools",
      tools.map(({ name, description, schema }) => ({ type: "function", name, description, parameters: schema })),
    ),
    input: messages.flatMap(({ role, reasoning, image, text, call, id }) => {
      if (role === "tool") return { type: "function_call_output", call_id: id, output: text };
      const content = [
        ...(image ? [{ type: "input_image", image_url: `data:image/png;base64,${image}` }] : []),
        ...texts(text).map((one) => ({ type: role === "user" ? "input_text" : "output_text", text: one })),
      ];
      return [
        ...(reasoning
          ? [
              {
                type: "reasoning",
                summary: [{ type: "summary_text", text: reasoning }],
                encrypted_content: "c2lnbmF0dXJl",
              },
            ]
          : []),
        ...(content.length ? [{ role, content }] : []),
        ...(call
          ? [{ type: "function_call", call_id: call.id, name: call.name, arguments: JSON.stringify(call.args) }]
          : []),
      ];
    }),
  }),
  response({ id, model, answer, usage, stream }) {
    const started = { id, object: "response", model, output: [] };
    const whole = {
      ...started,
      output: [{ type: "message", role: "assistant", content: [{ type: "output_text", text: answer }] }],
      usage: {
        input_tokens: total(usage),
        input_tokens_details: { cached_tokens: usage.read, cache_write_tokens: usage.write },
        output_tokens: usage.output,
      },
    };
    if (!stream) return JSON.stringify(whole);
    const events = [
      { type: "response.created", response: started },
      ...pieces(answer).map((delta) => ({ type: "response.output_text.delta", delta })),
      { type: "response.completed", response: whole },
    ];
    return sse(events.map((event) => [event.type, event]));
  },
};

const gemini = {
  api: "gemini-generate",
  model: "gemini-2.5-flash",
  cache: { minimum: 2048, lifetime: 24 * 60 * 60_000 },
  url: ({ model }, stream) =>
    `https://generativelanguage.googleapis.com/v1beta/models/${model}:${stream ? "streamGenerateContent?alt=sse" : "generateContent"}`,
  body: ({ tools, system, messages }) => ({
    contents: messages.map(({ role, reasoning, image, text, call, id }) => ({
      role: role === "assistant" ? "model" : "user",
      parts: [
        ...(reasoning ? [{ text: reasoning, thought: true }] : []),
        ...(image ? [{ inlineData: { mimeType: "image/png", data: image } }] : []),
        ...texts(text).map((one) =>
          role === "tool" ? { functionResponse: { id, name: "tool", response: { output: one } } } : { text: one },
        ),
        ...(call ? [{ functionCall: call }] : []),
      ],
    })),
    ...(system && { systemInstruction: { parts: [{ text: system }] } }),
    ...(tools.length && {
      tools: [
        {
          functionDeclarations: tools.map(({ name, description, schema }) => ({
            name,
            description,
            parameters: schema,
          })),
        },
      ],
    }),
  }),
  response({ id, model, answer, usage, stream }) {
    const usageMetadata = {
      promptTokenCount: total(usage),
      candidatesTokenCount: usage.output,
      ...(usage.read && { cachedContentTokenCount: usage.read }),
    };
    const chunk = (text, last) => ({
      responseId: id,
      modelVersion: model,
      candidates: [{ content: { role: "model", parts: [{ text }] }, ...(last && { finishReason: "STOP" }) }],
      usageMetadata: last ? usageMetadata : { promptTokenCount: total(usage) },
    });
    return stream
      ? sse(pieces(answer).map((text, i, all) => ["", chunk(text, i === all.length - 1)]))
      : JSON.stringify(chunk(answer, true));
  },
};

const converse = {
  api: "bedrock-converse",
  model: "us.anthropic.claude-sonnet-4-5-20250929-v1:0",
  cache: { breakpoints: true },
  url: ({ model }) => `https://bedrock-runtime.us-east-1.amazonaws.com/model/${encodeURIComponent(model)}/converse`,
  body({ tools, system, messages }, mark, ttl) {
    const marked = (block) => (mark() ? [block, { cachePoint: { type: "default", ...ttl } }] : block);
    const head = {
      ...(tools.length && {
        toolConfig: {
          tools: tools.flatMap(({ name, description, schema }) =>
            marked({ toolSpec: { name, description, inputSchema: { json: schema } } }),
          ),
        },
      }),
      ...(system && { system: [{ text: system }].flatMap(marked) }),
    };
    const content = ({ role, reasoning, image, text, call, id }) => [
      ...(reasoning ? [{ reasoningContent: { reasoningText: { text: reasoning, signature: "c2lnbmF0dXJl" } } }] : []),
      ...(image ? [{ image: { format: "png", source: { bytes: image } } }] : []),
      ...texts(text).map((one) =>
        role === "tool" ? { toolResult: { toolUseId: id, content: [{ text: one }] } } : { text: one },
      ),
      ...(call ? [{ toolUse: { toolUseId: call.id, name: call.name, input: call.args } }] : []),
    ];
    return {
      ...head,
      messages: messages.map((message) => ({
        role: message.role === "assistant" ? "assistant" : "user",
        content: content(message).flatMap(marked),
      })),
    };
  },
  response: ({ answer, usage }) =>
    JSON.stringify({
      output: { message: { role: "assistant", content: [{ text: answer }] } },
      usage: {
        inputTokens: usage.uncached,
        cacheWriteInputTokens: usage.write,
        cacheReadInputTokens: usage.read,
        outputTokens: usage.output,
      },
    }),
};

export const APIS = { anthropic, chat, responses, gemini, converse };
