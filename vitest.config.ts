import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    // The browser tests spend much of their time waiting, so one more worker than cores keeps the cores busy.
    maxWorkers: "150%",
    projects: [
      {
        test: {
          name: "browser",
          include: ["test/e2e/**/*.test.ts"],
          globalSetup: "test/support/browser-setup.ts",
          // Lets the files in one worker share a browser.
          isolate: false,
          testTimeout: 180_000,
          hookTimeout: 180_000,
          expect: { poll: { timeout: 60_000 } },
        },
      },
      {
        test: {
          name: "unit",
          include: ["test/**/*.test.{ts,tsx}"],
          exclude: ["test/e2e/**"],
          // Loading the core anew for each file would take longer than most of them do.
          isolate: false,
          // Node reads these at every start, and the tests start it hundreds of times.
          env: { NODE_EXTRA_CA_CERTS: "" },
          setupFiles: "test/support/ropes.ts",
          testTimeout: 60_000,
        },
      },
    ],
  },
});
