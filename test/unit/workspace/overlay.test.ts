import { expect, test } from "vitest";
import { openLocalDisk } from "../../../app/workspace/local-disk.ts";
import { Overlay } from "../../../app/workspace/overlay.ts";
import { createTestRepository } from "../test-repository.ts";

const CERTAIN = { isCertain: () => true };
const UNCERTAIN = { isCertain: () => false };

function createOverlay() {
  const { cwd } = createTestRepository({ a: "1" });
  return { cwd, overlay: new Overlay(openLocalDisk(5000)) };
}

test("a certain move leaves one entry at each path", () => {
  const { cwd, overlay } = createOverlay();
  overlay.recordChange(`${cwd}/b`, { type: "move", source: `${cwd}/a` }, CERTAIN);
  overlay.recordChange(`${cwd}/a`, { type: "absent" }, CERTAIN);
  expect(overlay.listEntries(`${cwd}/a`)).toEqual([{ type: "absent" }]);
  expect(overlay.listEntries(`${cwd}/b`)).toEqual([{ type: "disk", path: `${cwd}/a`, kind: "file" }]);
});

test("an uncertain deletion leaves both candidates", () => {
  const { cwd, overlay } = createOverlay();
  overlay.recordChange(`${cwd}/a`, { type: "absent" }, UNCERTAIN);
  expect(overlay.listEntries(`${cwd}/a`).map(({ type }) => type)).toEqual(["absent", "disk"]);
});

test("uncertain edits do not multiply the candidates", () => {
  const { cwd, overlay } = createOverlay();
  for (let index = 0; index < 60; index++)
    overlay.recordChange(`${cwd}/a`, { type: "edit", appendedText: `${index}\n` }, UNCERTAIN);
  expect(overlay.listEntries(`${cwd}/a`)).toMatchObject([{ type: "disk", edits: Array(60).fill(undefined) }]);
});
