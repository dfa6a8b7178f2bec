// Runs in the page, before and after Coldbyte has entered it. Each entry is something that a page could notice.
(async () => {
  const body = (text, stream) =>
    JSON.stringify({ model: "m", messages: [{ role: "user", content: `call #0 ${text}` }], stream });
  const url = `${origins[0]}/v1/messages`;
  const post = (text, stream, rest) => fetch(url, { method: "POST", body: body(text, stream), ...rest });
  const json = () => post("", false);
  const stream = (rest) => post("", true, rest);
  const held = (rest) => post("hold", true, rest);
  // Chromium names the method only if the body had already arrived.
  const outcome = (job) =>
    (async () => job())().catch(
      (error) => `${error.name}: ${error.message.replace(/^Failed to execute 'json'.*?: /, "")}`,
    );
  const state = (response) => [response.bodyUsed, response.body.locked];
  const aborting = async (read) => {
    const controller = new AbortController();
    const reading = read(await held({ signal: controller.signal }));
    controller.abort();
    return reading;
  };
  const drain = async (chunks) => {
    let text = "";
    for await (const chunk of chunks) text += typeof chunk === "string" ? chunk : new TextDecoder().decode(chunk);
    return text;
  };

  const cases = {
    functions: () =>
      [fetch, Response.prototype.json, XMLHttpRequest.prototype.send, Worker].map((one) => [
        one.name,
        one.length,
        /native code/.test(one),
      ]),
    names: () => [window, fetch, Response.prototype, Error].map((owner) => Object.keys(owner)),
    stackLimit: () => Error.stackTraceLimit,
    async fields() {
      const response = await json();
      const { type, url, redirected, status, ok, statusText } = response;
      const frozen = await outcome(() => response.headers.set("a", "b"));
      const same = response.body === Reflect.get(response, "body");
      return [type, url, redirected, status, ok, statusText, frozen, same, Object.keys(response.body)];
    },
    async readTwice() {
      const response = await json();
      return [state(response), await response.json(), state(response), await outcome(() => response.json())];
    },
    async readWhileLocked() {
      const response = await json();
      const reader = response.body.getReader();
      const refused = [await outcome(() => response.text()), await outcome(() => response.clone())];
      reader.releaseLock();
      return [refused, await outcome(() => reader.read()), state(response), await response.text()];
    },
    notJson: async () => (await stream()).json(),
    async clone() {
      const response = await stream();
      return Promise.all([drain(response.clone().body), response.clone().bytes(), response.text()]);
    },
    tee: async () => Promise.all((await stream()).body.tee().map(drain)),
    rewrap: async () => new Response((await stream()).body).text(),
    async ownBuffer() {
      return (await (await stream()).body.getReader({ mode: "byob" }).read(new Uint8Array(5))).value.join();
    },
    async pipe() {
      const response = await stream();
      const piped = response.body.pipeThrough(new TextDecoderStream());
      const during = [state(response), await drain(piped)];
      await new Promise((resolve) => setTimeout(resolve));
      return [during, state(response)];
    },
    async badPipe() {
      const response = await stream();
      return [await outcome(() => response.body.pipeThrough({})), state(response), await response.text()];
    },
    async cancel() {
      const response = await held();
      const reader = response.body.getReader();
      await reader.read();
      const waiting = reader.read();
      return [await reader.cancel(), await waiting, state(response)];
    },
    abortText: () => aborting((response) => response.text()),
    abortJson: () => aborting((response) => response.json()),
    abortStream: () => aborting((response) => drain(response.body)),
    abortPipe: () => aborting((response) => response.body.pipeTo(new WritableStream())),
    abortedBefore: () => stream({ signal: AbortSignal.abort(new RangeError("mine")) }),
    badUrl: () => fetch("http://[", { method: "POST", body: body("") }),
    badHeader: () => post("", false, { headers: { "no good": "" } }),
    wrongThis: () => fetch.call({}, url),
    noArguments: () => fetch(),
    async request() {
      const request = new Request(url, { method: "POST", body: body("", false) });
      return [await (await fetch(request)).text(), request.bodyUsed, await outcome(() => fetch(request))];
    },
    unhandled: () =>
      new Promise((resolve) => {
        addEventListener("unhandledrejection", ({ reason }) => resolve(reason), { once: true });
        stream({ signal: AbortSignal.abort("left unhandled") });
      }),
    xhr: () =>
      new Promise((resolve) => {
        const [xhr, states] = [new XMLHttpRequest(), new Set()];
        xhr.onreadystatechange = () => states.add(xhr.readyState);
        xhr.onloadend = () => resolve([[...states], xhr.status, xhr.responseText]);
        xhr.open("POST", url);
        xhr.send(body("", true));
      }),
  };
  const seen = {};
  for (const [name, job] of Object.entries(cases)) seen[name] = await outcome(job);
  return JSON.stringify(seen);
})();
