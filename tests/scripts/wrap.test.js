import assert from "node:assert/strict";
import { test } from "node:test";
import { SMALL, wrapDifference } from "../../semie/view/static/wrap.js";

test("a wording that must be cut keeps the part that differs", () => {
  const start = "The second person to walk on the Moon, in July of 1969, was";
  const lines = wrapDifference(`${start} Buzz Aldrin, an engineer and pilot.`, `${start} Alan Bean.`, SMALL, 150, 1);
  assert.equal(lines.length, 1);
  assert.match(lines[0], /^…was Buzz Aldrin.*…$/);
});
