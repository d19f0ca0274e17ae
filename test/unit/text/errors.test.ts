import { readFileSync } from "node:fs";
import { inflateSync } from "node:zlib";
import { expect, test } from "vitest";
import { withFileErrorContext } from "../../../app/agents/settings/files.ts";
import { InputError, tryParseJson, tryRead } from "../../../app/text/errors.ts";
import { openLocalDisk } from "../../../app/workspace/local-disk.ts";

const throwBug = () => JSON.parse("null").property;

test.each<[string, () => unknown]>([
  ["a missing file", () => readFileSync(new URL("missing", import.meta.url))],
  ["a directory", () => readFileSync(import.meta.dirname)],
  ["a path with NUL", () => readFileSync("a\0b")],
  ["damaged compressed data", () => inflateSync("text")],
  ["a truncated binary file", () => Buffer.alloc(2).readUInt32BE(0)],
])("tryRead expects %s", (_name, read) => {
  expect(read).toThrow();
  expect(tryRead(read)).toBeUndefined();
});

test("a bug is not reported as a problem of the user's file", () => {
  expect(() => tryRead(throwBug)).toThrow(TypeError);
  expect(() => withFileErrorContext("settings.json", throwBug)).toThrow(TypeError);
  expect(() => withFileErrorContext("settings.json", () => readFileSync(import.meta.dirname))).toThrow(
    InputError,
  );
  expect(() => openLocalDisk(1000).getStatus(undefined as never)).toThrow(TypeError);
});

test("tryParseJson tells invalid text from null", () => {
  expect(["{", "null"].map(tryParseJson)).toEqual([undefined, null]);
});
