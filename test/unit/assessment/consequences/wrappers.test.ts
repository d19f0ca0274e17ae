import { expect, test } from "vitest";
import { createProject } from "./fixture.ts";

test("a command behind an unknown wrapper has its losses named, and gets no reassurance", () => {
  const { inspect } = createProject("echo draft > notes.md");
  expect(inspect("rtk rm -rf src").text).toBe("Deletes src. Not checked: what rtk changes first.");
  expect(inspect("rtk git reset --hard").text).not.toContain("none with uncommitted changes");
  expect(inspect("rtk git clean -fd").text).toContain("Git cannot restore notes.md.");
  expect(inspect("nice rm -rf src").text).toContain("Git can restore them all.");
});
