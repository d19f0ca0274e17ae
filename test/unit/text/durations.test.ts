import { expect, test } from "vitest";
import { DESKTOP_THRESHOLDS, formatAge } from "../../../app/text/durations.ts";

test.each([
  [0.99, "now", "now"],
  [59.9, "59 min", "59 min"],
  [90, "1 h", "90 min"],
  [47 * 60, "47 h", "47 h"],
  [72 * 60, "3 d", "72 h"],
])("an age of %d minutes is %s in the window and %s in the tray", (minutes, windowText, trayText) => {
  expect(formatAge(minutes * 60_000)).toBe(windowText);
  expect(formatAge(minutes * 60_000, DESKTOP_THRESHOLDS)).toBe(trayText);
});
