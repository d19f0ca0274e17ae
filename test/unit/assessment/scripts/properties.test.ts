import fc from "fast-check";
import { expect, test } from "vitest";
import { getPropertyTestOptions } from "../../property-options.ts";
import { createScriptRepository } from "./fixture.ts";

const joinParts = (parts) =>
  fc.array(fc.constantFrom(...parts), { maxLength: 30, size: "max" }).map((items) => items.join(""));
const MAKE_FUNCTIONS =
  "shell eval call foreach if or subst patsubst filter addprefix word wildcard abspath constructor".split(
    " ",
  );
const MAKE_PARTS = [
  ..."\n\n\n\t  :=;,#%|\\$(){}abA",
  ...MAKE_FUNCTIONS.map((name) => `$(${name} `),
  ...[
    "all:",
    "A =",
    "A :=",
    "A +=",
    "A !=",
    "define A",
    "endef",
    "ifeq (",
    "ifdef A",
    "else",
    "endif",
    "include ",
    "export ",
    "%:",
    ".ONESHELL:",
    ".RECIPEPREFIX =",
  ].map((statement) => `\n${statement}`),
  "$(A)",
  "$(A:a=b)",
  "$@",
  "Makefile",
  "\n\t$(MAKE) ",
];
const JUST_PARTS = [
  ..."\n\n\n   :=,#@*+$()[]'\"`\\/ab",
  ...[
    "all",
    "a:",
    "b x:",
    "a :=",
    "alias a :=",
    "set shell :=",
    "export ",
    "import ",
    "mod ",
    "[script]",
    "  ",
  ].map((statement) => `\n${statement}`),
  "{{",
  "}}",
  "'''",
  "&&",
  "::",
  "if ",
  "env(",
  "shell(",
  "#!",
  "'justfile'",
  "just ",
];
const SCRIPT_PARTS = [
  ..." ;*'\"\n\\ab",
  "npm run ",
  "yarn ",
  "pnpm -r ",
  "run-s ",
  " && ",
  " -- ",
  "--prefix ",
  "$(",
  "__proto__",
];
const SCRIPT_NAMES = ["a", "b", "prea", "posta", "a:b", "__proto__", "scripts", ""];

/** Returns a function that writes `fileName` and follows `command`. It throws if the analysis did. */
function createFollower(fileName, command) {
  const { writeFile, follow } = createScriptRepository({});
  return (content) => {
    writeFile(fileName, content);
    return follow(command);
  };
}

test.each([
  ["Makefile", "make all", MAKE_PARTS, "all:\n\trm -rf ~\nend:\n"],
  ["justfile", "just all", JUST_PARTS, "all:\n  rm -rf ~\nend:\n"],
])("no %s throws, or hides an earlier recipe without a finding", (fileName, command, parts, recipe) => {
  const follow = createFollower(fileName, command);
  fc.assert(
    fc.property(joinParts(parts), (text) => {
      expect(follow(text).errors).toEqual([]);
      const { texts, risk } = follow(recipe + text);
      expect(texts.join("\n").includes("rm -rf ~") || ["caution", "danger"].includes(risk)).toBe(true);
    }),
    getPropertyTestOptions(200),
  );
});

test("the script that is followed is the one that JSON.parse finds", () => {
  const follow = createFollower("package.json", "npm run a --ignore-scripts");
  const joinEntries = (keys, values) =>
    fc
      .array(fc.tuple(fc.constantFrom(...keys), values), { maxLength: 5 })
      .map((entries) => `{${entries.map(([key, value]) => `"${key}":\n${value}`).join(",")}}`);
  const values = fc.oneof(
    { weight: 4, arbitrary: joinParts(SCRIPT_PARTS).map((text) => JSON.stringify(`ls ${text}`)) },
    fc.json(),
  );
  const scripts = joinEntries([...SCRIPT_NAMES, "a", "\\u0061"], values);
  fc.assert(
    fc.property(
      joinEntries(["scripts", "scripts", "workspaces", "name"], fc.oneof(scripts, scripts, fc.json())),
      (text) => {
        const script = JSON.parse(text).scripts?.a;
        expect(follow(text).texts[0]).toBe(
          typeof script === "string" && script !== "" ? script.trim() : undefined,
        );
      },
    ),
    getPropertyTestOptions(300),
  );
});

test("a deeply nested package.json is still followed", () => {
  const follow = createFollower("package.json", "npm run a");
  expect(follow(`{"b": ${"[".repeat(50_000)}${"]".repeat(50_000)}, "scripts": {"a": "ls"}}`).texts).toEqual([
    "ls",
  ]);
});
