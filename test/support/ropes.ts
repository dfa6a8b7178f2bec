import { expect } from "vitest";
import { Rope } from "../../src/core/common/rope.ts";

// A rope equals its text, wherever it was cut.
expect.addEqualityTesters([(a, b) => (a instanceof Rope || b instanceof Rope ? String(a) === String(b) : undefined)]);
