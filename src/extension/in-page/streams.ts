import type { WatchedCall } from "./call.ts";
import { intercept, observe } from "./intercept.ts";

type Chunk = { done?: boolean; value?: ArrayBufferView };

const calls = new WeakMap<ReadableStream, WatchedCall>();

export function callOfStream(stream: ReadableStream | null): WatchedCall | undefined {
  const call = stream && calls.get(stream);
  return call?.open ? call : undefined;
}

/** Sees each chunk as the page takes it. Nothing is read ahead, so back-pressure and cancelling stay the browser's. */
export function watchStream(stream: ReadableStream, call: WatchedCall): void {
  if (calls.has(stream)) return;
  calls.set(stream, call);
  let offset = 0;

  function seeChunk({ done, value }: Chunk): void {
    if (value) call.addBytes(new Uint8Array(value.buffer, value.byteOffset, value.byteLength), offset);
    offset += value?.byteLength ?? 0;
    if (done) call.end("complete");
  }

  /** A reader and an iterator differ only in the names of their methods. */
  function watchReader(reader: object, read: string, cancel: string): object {
    let cancelled = false;
    intercept(reader, read, (proceed) =>
      observe<Chunk>(
        proceed(),
        (chunk) => cancelled || seeChunk(chunk),
        // A reader that has let go of the stream fails too, and another may go on.
        () => stream.locked && call.end("cut"),
      ),
    );
    intercept(reader, cancel, (proceed) => {
      if (!cancelled) call.cancelCopy();
      cancelled = true;
      return proceed();
    });
    return reader;
  }

  intercept(stream, "getReader", (proceed) => watchReader(proceed(), "read", "cancel"));
  for (const name of ["values", Symbol.asyncIterator]) {
    intercept(stream, name, (proceed, _, [options]) =>
      watchReader(proceed(), "next", options?.preventCancel ? "" : "return"),
    );
  }
  intercept(stream, "cancel", (proceed) => {
    if (!stream.locked) call.cancelCopy();
    return proceed();
  });
  intercept(stream, "tee", (proceed) => {
    const branches: ReadableStream[] = proceed();
    // After a part has been read, the branches' offsets would not be the response's.
    if (offset > 0) return branches;
    call.copies++;
    for (const branch of branches) watchStream(branch, call);
    return branches;
  });
  for (const name of ["pipeTo", "pipeThrough"] as const) {
    intercept(stream, name, (proceed, _, args) =>
      stream.locked || args[1]?.preventCancel || !call.open ? proceed() : pipeVisibly(stream, name, args),
    );
  }
}

/** The browser pipes without calling `read`, so it is given a stream that does, and that holds no chunk of its own. */
function pipeVisibly(source: ReadableStream, method: "pipeTo" | "pipeThrough", args: unknown[]): unknown {
  let reader: ReadableStreamDefaultReader;
  let first: ReturnType<typeof reader.read> | undefined;
  let fail: (error: unknown) => void;
  const relay = new ReadableStream(
    {
      start(controller) {
        fail = (error) => {
          controller.error(error);
          reader.releaseLock();
        };
      },
      async pull(controller) {
        const { done, value } = await (first ?? reader.read());
        first = undefined;
        if (!done) return controller.enqueue(value);
        controller.close();
        reader.releaseLock();
      },
      cancel: (reason) => reader.cancel(reason).finally(() => reader.releaseLock()),
    },
    { highWaterMark: 0 },
  );
  const result = Reflect.apply(Object.getPrototypeOf(source)[method], relay, args);
  // Unless the browser has refused the arguments, the body counts as used from now on.
  if (relay.locked) {
    reader = source.getReader();
    first = reader.read();
    Promise.all([first, reader.closed]).catch((error) => source.locked && fail(error));
  }
  return result;
}
