import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { median } from "../../src/core/common/lists.ts";
import { launch, until } from "../support/devtools.ts";
import {
  click,
  exportFile,
  importFile,
  openSession,
  rowCount,
  spyOnResponses,
  textOf,
} from "../support/devtools-reading.ts";
import { baselineMs } from "./command-line.ts";
import { agentRun, manyThreads, writeHar } from "./sessions.ts";

// The scripts that run in the browser are strings, so that no compiler adds helpers to them.

const LARGE_TURNS = 300;
const TIMED_TURNS = 60;

/** Times end at the frame that draws the change. */
const PROBES = `
  window.clock = () => performance.timeOrigin + performance.now();
  window.rows = () => Number(document.querySelector(".requests")?.ariaRowCount ?? 1) - 1;
  window.frame = () => new Promise(requestAnimationFrame);
  window.when = (check) => new Promise((resolve) => {
    const observer = new MutationObserver(() => check() && resolve(observer.disconnect()));
    observer.observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
  }).then(frame).then(clock);
  window.longTasks = [];
  new PerformanceObserver((list) => longTasks.push(...list.getEntries().map((task) => task.duration))).observe({ type: "longtask" });`;

const digest = (text) => createHash("sha256").update(text).digest("hex");
const percentile95 = (values) => values.toSorted((a, b) => a - b)[Math.ceil(values.length * 0.95) - 1];

export async function measure() {
  const replay = { text: "" };
  const server = createServer((request, response) => {
    const [type, body] =
      request.url === "/v1/messages" ? ["text/event-stream; charset=utf-8", replay.text] : ["text/html", "ok"];
    request.resume().on("end", () => response.setHeader("content-type", type).end(body));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const results = [];
  try {
    for (const part of [live, reopening, manyRows, otherRequests]) {
      const app = await launch();
      try {
        const tab = await app.inspect(`http://127.0.0.1:${server.address().port}/`);
        await tab.panel.evaluate(PROBES);
        results.push(...(await part({ app, replay, ...tab })));
      } finally {
        await app.close();
      }
    }
  } finally {
    server.close().closeAllConnections();
  }
  return results;
}

/** Sends the large session call by call, which stores worse than an import does, and then more calls of its full size. */
async function live({ app, page, panel, devtools, replay }) {
  const devtoolsPage = devtools.frames().find((frame) => frame.url().endsWith("/devtools.html"));
  await devtoolsPage.evaluate(
    "chrome.devtools.network.onRequestFinished.addListener(() => { window.eventAt = performance.timeOrigin + performance.now() })",
  );
  const sent = [];
  const latencies = [];
  let storedBytes = 0;
  for (const { request, response } of agentRun({ turns: LARGE_TURNS + TIMED_TURNS })) {
    replay.text = response.content.text;
    await panel.evaluate(`void (window.shown = when(() => rows() === ${sent.push(digest(request.postData.text))}))`);
    await page.evaluate(
      (body) => fetch("/v1/messages", { method: "POST", body }).then((answer) => void answer.text()),
      request.postData.text,
    );
    const latency = (await panel.evaluate("shown")) - (await devtoolsPage.evaluate("eventAt"));
    if (sent.length > LARGE_TURNS) latencies.push(latency);
    if (sent.length === LARGE_TURNS)
      storedBytes = await panel.evaluate("navigator.storage.estimate().then(({ usage }) => usage)");
  }

  await app.restart();
  const view = await app.openPage();
  await openSession(view, "127.0.0.1");
  await until(async () => (await rowCount(view)) === sent.length);
  const { entries } = JSON.parse((await exportFile(app, view, "har")).text).log;
  const differing = sent.filter((hash, i) => digest(entries[i].request.postData.text) !== hash).length;
  return [
    { name: "IndexedDB size of the large session, captured live", value: storedBytes / 1e6, unit: "MB", limit: 5 },
    { name: "Bodies that differ after a restart", value: differing, limit: 0 },
    { name: "Event to row for a 1 MB request, median", value: median(latencies), unit: "ms" },
    { name: "Event to row, 95th percentile", value: percentile95(latencies), unit: "ms", limit: 50 },
  ];
}

async function reopening({ app, panel }) {
  const har = writeHar(join(app.folder, "large.har"), agentRun());
  await importFile(panel, har);
  await until(async () => (await rowCount(panel)) === LARGE_TURNS);
  const tasks = await longTasks(panel, "importing the large session");

  const rounds = [];
  for (let round = 0; round < 5; round++) {
    // A new page has a new analysis thread, with nothing compiled or remembered.
    const view = await app.openPage();
    await view.evaluate(PROBES);
    await click(view, "[data-tab=sessions]");
    await view.waitForSelector(".session-name");
    const baseline = baselineMs(har);
    const [first, whole] = await view.evaluate(`(async () => {
      const marks = [when(() => rows() > 0), when(() => rows() === ${LARGE_TURNS} && document.querySelector(".summary")?.textContent.includes("%"))];
      const start = clock();
      document.querySelector(".session-name").click();
      return (await Promise.all(marks)).map((at) => at - start);
    })()`);
    rounds.push({ first, ratio: whole / baseline });
    await view.close();
  }

  const diffs = [];
  for (const index of [299, 260, 280, 290, 270, 298, 285]) {
    diffs.push(
      await panel.evaluate(`(async () => {
      document.querySelector(".details [aria-label^=Close]")?.click();
      await frame();
      const grid = document.querySelector(".requests");
      grid.scrollTop = (grid.scrollHeight * ${index - 5}) / ${LARGE_TURNS};
      while (!grid.querySelector('[data-id="${index}"]')) await frame();
      const drawn = when(() => document.querySelector(".details .changes"));
      const start = clock();
      grid.querySelector('[data-id="${index}"]').click();
      return (await drawn) - start;
    })()`),
    );
  }
  return [
    { name: "Opening the diff of a 1 MB request, median", value: median(diffs), unit: "ms", limit: 50 },
    { name: "Opening the first diff", value: diffs[0], unit: "ms", limit: 50 },
    {
      name: "Reopening the large session, first rows",
      value: median(rounds.map(({ first }) => first)),
      unit: "ms",
      limit: 200,
    },
    {
      name: "Reopening it whole, against the baseline",
      value: median(rounds.map(({ ratio }) => ratio)),
      unit: "×",
      limit: 1,
    },
    tasks,
  ];
}

async function manyRows({ app, panel }) {
  const jobs = {
    async importing() {
      await importFile(panel, writeHar(join(app.folder, "many.har"), manyThreads(10_000, 500)));
      await until(
        async () => (await rowCount(panel)) === 10_000 && (await textOf(panel, ".summary")).includes("%"),
        300_000,
      );
    },
    scrolling: () =>
      panel.evaluate(`(async () => {
        const grid = document.querySelector(".requests");
        const { scrollHeight } = grid;
        for (let step = 0; step <= 200; step++) {
          grid.scrollTop = (scrollHeight * step) / 200;
          await frame();
        }
      })()`),
    async filtering() {
      for (const filter of ["is:miss", "model:gpt -cause:tools", "reordered"]) {
        await panel.type("#filter", filter, { delay: 30 });
        for (const _ of filter) await panel.page().keyboard.press("Backspace", { delay: 30 });
      }
    },
    async exporting() {
      for (const format of ["html", "md", "json", "csv", "har"]) await exportFile(app, panel, format);
    },
  };
  const results = [];
  for (const [name, job] of Object.entries(jobs)) {
    await job();
    results.push(await longTasks(panel, `${name} 10,000 rows`));
  }
  return results;
}

async function otherRequests({ page, panel, devtools }) {
  const fetched = await spyOnResponses(devtools);
  await page.evaluate(`(async () => {
    for (let i = 0; i < 5000; i += 10) {
      const options = (n) => (n % 2 ? { method: "POST", body: '{"event":"click"}' } : {});
      await Promise.all(Array.from({ length: 10 }, (_, n) => fetch("/other/" + (i + n), options(n)).then((answer) => answer.text())));
    }
  })()`);
  await until(async () => /5,00\d requests/.test(await textOf(panel)));
  return [{ name: "Responses fetched of 5,000 other requests", value: await fetched(), limit: 0 }];
}

/** Those on the panel's thread since this was last asked. */
async function longTasks(panel, during) {
  const durations = await panel.evaluate("frame().then(frame).then(() => longTasks.splice(0))");
  const longest = durations.length > 0 ? ` (longest ${Math.max(...durations)} ms)` : "";
  return { name: `Tasks over 50 ms while ${during}${longest}`, value: durations.length, limit: 0 };
}
