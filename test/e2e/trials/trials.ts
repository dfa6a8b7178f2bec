import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import { recordCommand } from "../../recorder/support.ts";
import { callsOf, has, inspectIn } from "../../support/inspectors.ts";
import { readOf, startSdkApi } from "../../support/sdk-api.ts";
import { messagesBody } from "../../support/stub-api.ts";
import { until } from "../../support/until.ts";
import { OBSERVATIONS, pageScriptTests } from "./page-script.ts";

/** COLDBYTE_FUZZ=N repeats each trial N times. */
const repeats = Number(process.env.COLDBYTE_FUZZ ?? 1) - 1;

/** What pages and users do that makes DevTools lose a call. Each trial makes 50 at once, ten with each SDK client. */
export function trialsIn(browser) {
  describe.skipIf(!has(browser))(browser, { repeats }, () => {
    const context = {};
    let api: Awaited<ReturnType<typeof startSdkApi>>;
    let user: Awaited<ReturnType<typeof inspectIn>>;
    let made = 1;
    const take = (count = 50) => Array.from({ length: count }, () => made++);
    const ask = (numbers, options = "{}") => user.inPage(`askAll(${JSON.stringify(numbers)}, ${options})`);
    const hold = (numbers) => ask(numbers, `{ text: "hold" }`);
    const release = () => {
      api.release();
      return user.inPage("ended");
    };

    beforeAll(async () => {
      api = await startSdkApi();
      user = await inspectIn(browser, api.url);
      expect(await user.inPage(`Symbol.for("coldbyte.read") in window`)).toBe(false);
      Object.assign(context, { api, user, take, observedBefore: await user.inPage(OBSERVATIONS) });
      await user.show();
      await user.entered();
      await until(async () => /^\d+ requests(?!.*pending)/.test(await user.textOf(".status")));
      await user.reset();
    });
    afterEach(async () => {
      api.release();
      await user.reset();
    });
    afterAll(async () => {
      await user?.close();
      api.close();
    });

    /** Each call is there once, with its own counts and the app's frame. OpenAI sends no counts before the end. */
    function expectCalls(session, numbers, { cut = false } = {}) {
      const calls = callsOf(session);
      expect(calls.map(({ number }) => number)).toEqual(numbers);
      for (const { number, api: format, usage, caveats, exchange } of calls) {
        expect(exchange.response, `call ${number}`).toContain(`id_${number}_`);
        expect(usage?.read, `call ${number}`).toBe(cut && format.startsWith("openai") ? undefined : readOf(number));
        expect(exchange.gaps).toEqual([]);
        expect(caveats.includes("stream-unfinished"), `call ${number}`).toBe(cut);
        if (exchange.source === "browser") expect(exchange.initiator[0].url).toBe(`${api.url}/app.js`);
      }
    }

    async function expectSession(numbers, options) {
      await user.seesRows(numbers.length);
      const sessions = await user.sessions();
      expect(sessions).toHaveLength(1);
      expectCalls(sessions[0], numbers, options);
    }

    /** The page navigates in the very task in which it has what it waited for. */
    async function askAndLeave(numbers, options, leave) {
      await user.inPage(
        `void (window.left = true, askAll(${JSON.stringify(numbers)}, ${options}).then(() => ${leave}))`,
      );
      await user.entered();
    }

    test.each([false, true])("an answer is read to its end, then pushState (streamed: %s)", async (stream) => {
      const numbers = take();
      await ask(numbers, `{ stream: ${stream}, onEnd: (n) => history.pushState(null, "", "/chat/" + n) }`);
      await expectSession(numbers);
    });

    test("a stream is cancelled at its first chunk, and the provider sees that", async () => {
      const numbers = take();
      await ask(numbers, `{ text: "hold", onFirst: (stop) => stop() }`);
      await expectSession(numbers, { cut: true });
      await expect.poll(() => numbers.filter((number) => !api.cancelled.has(number))).toEqual([]);
    });

    test("the page reloads mid-stream, after a call that was not streamed", async () => {
      const [before, numbers] = [take(1), take()];
      await ask(before, "{ stream: false }");
      await expectSession(before);
      await user.reset();
      await askAndLeave(numbers, `{ text: "hold" }`, "location.reload()");
      await expectSession(numbers, { cut: true });
      expect(await user.inPage("sessionStorage.length")).toBe(0);
    });

    test("the page goes elsewhere the moment it has its answers", async () => {
      const numbers = take();
      await askAndLeave(numbers, "{ stream: false }", `location.assign("/next")`);
      // This pushes the page before out of the back-forward cache, which breaks Firefox's connection to the tab.
      await user.inPage(`[1, 2, 3, 4].forEach((n) => history.pushState(null, "", "/chat/" + n))`);
      await expectSession(numbers);
    });

    test("Keep log is on, and the first event comes with the headers", async ({ onTestFinished }) => {
      await user.keepLog(true);
      onTestFinished(() => user.keepLog(false));
      const numbers = take();
      await ask(numbers);
      await expectSession(numbers);
    });

    test("the Network log is cleared, then pushState mid-stream; the calls are pending meanwhile", async () => {
      const numbers = take();
      await hold(numbers);
      await expect.poll(() => user.textOf(".status")).toContain("50 pending");
      expect(await user.textOf(".pending")).toMatch(/claude-sonnet-4-6\s*Pending/);
      await user.clearLog();
      await user.inPage(`history.pushState(null, "", "/chat/new")`);
      await release();
      await expectSession(numbers);
    });

    test("calls sent before Pause are kept, and those sent before Resume are not", async () => {
      const [kept, skipped] = [take(), take()];
      await hold(kept);
      await user.setPaused(true);
      await release();
      await expectSession(kept);

      await hold(skipped);
      await user.setPaused(false);
      await release();
      await expect
        .poll(async () =>
          [...(await user.textOf(".losses")).matchAll(/lacks (\d+) calls? sent while/g)].reduce(
            (sum, [, count]) => sum + Number(count),
            0,
          ),
        )
        .toBe(50);
      await expectSession(kept);
    });

    test("calls sent before Clear stay in their session", async () => {
      const [before, after] = [take(), take(1)];
      await hold(before);
      await user.clear();
      await release();
      await ask(after);
      await user.seesRows(1);
      const sessions = await until(async () => {
        const stored = await user.sessions();
        return stored.flatMap(({ exchanges }) => exchanges).length > 50 && stored;
      });
      expectCalls(sessions[0], before);
      expectCalls(sessions[1], after);
    });

    test("a recorder's earlier calls appear when it is connected while paused, and are found again after Clear", async () => {
      const recorder = await recordCommand(api.origins[0]);
      const send = (numbers) =>
        Promise.all(
          numbers.map(async (number) => {
            const body = messagesBody(`call #${number}`);
            await (await fetch(`${recorder.url}/v1/messages`, { method: "POST", body })).text();
          }),
        );
      const connect = async () => {
        await user.press("#recorder");
        await until(() =>
          user.inPanel(
            `((field) => (field.value = "${recorder.feed}", field.form.requestSubmit(), true))(document.querySelector("#recorder-address"))`,
          ),
        );
        await until(async () => !(await user.textOf("dialog")));
      };
      const disconnect = async () => {
        for (const selector of ["#recorder", "#disconnect"]) await user.press(selector);
        await until(async () => /^Connect/.test(await user.textOf("#recorder")));
      };
      const [earlier, duringPause, unseen] = [take(), take(1), take()];

      await send(earlier);
      await user.setPaused(true);
      await send(duringPause);
      await connect();
      await expectSession(earlier);
      await user.setPaused(false);
      await disconnect();

      await send(unseen);
      await user.clear();
      await connect();
      await user.seesRows(50);
      await expect.poll(() => user.textOf(".banners")).toContain("already holds 50 calls");
      const sessions = await user.sessions();
      expectCalls(sessions[0], earlier);
      expectCalls(sessions[1], unseen);
      await disconnect();
    });

    test("a request and its answer are over 1 MiB", async () => {
      // Ten repeats make the fifty.
      const numbers = take(5);
      await ask(numbers, `{ text: "long " + "缓🙂 ".repeat(140_000) }`);
      await expectSession(numbers);
      const [{ exchanges }] = await user.sessions();
      for (const { body, response } of exchanges) {
        expect([body.includes("缓🙂 ".repeat(140_000)), response.includes("word ".repeat(220_000))]).toEqual([
          true,
          true,
        ]);
      }
    });

    pageScriptTests(browser, context);
  });
}
