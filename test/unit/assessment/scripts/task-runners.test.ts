import { describe, expect, test } from "vitest";
import { createScriptRepository, toManifest } from "./fixture.ts";
import { RUNNER_SAMPLES } from "./runner-samples.ts";

const listPrinted = ({ steps }) =>
  steps.flatMap((text) => /^echo (.*)$/s.exec(text)?.[1].trim() ?? []).join(", ");
/** Returns `text` as an editor on Windows saves it. */
const toWindowsText = (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`;

describe.each(Object.entries(RUNNER_SAMPLES))("%s", (_name, { files, calls }) => {
  test.each([
    ["LF", (text) => text],
    ["a BOM and CRLF", toWindowsText],
  ])("follows each call in files with %s", (_format, convert) => {
    const { follow } = createScriptRepository(
      Object.fromEntries(Object.entries(files).map(([path, text]) => [path, convert(text)])),
    );
    for (const [command, expected] of Object.entries(calls)) {
      const [printed, message] = [expected].flat();
      const view = follow(command);
      expect.soft(listPrinted(view), command).toBe(printed);
      if (message) expect.soft(view.messages, command).toContain(message);
      else
        expect
          .soft(
            view.codes.filter((code) => code.startsWith("script-")),
            command,
          )
          .toEqual([]);
      expect.soft(["none", "note"], command).toContain(view.risk);
    }
  });
});

test.each([
  [
    "task wipe",
    "Taskfile.yml",
    "tasks:\n  a: [wipe]\n  wipe:\n    cmds:\n      - |\n        ls\n        rm -rf ~\n",
    7,
  ],
  [
    "poe wipe",
    "pyproject.toml",
    "[tool.poe.tasks]\na = ['wipe']\n\n[tool.poe.tasks.wipe]\nshell = '''\nls\nrm -rf ~'''\n",
    7,
  ],
  ["pixi run wipe", "pixi.toml", '[tasks]\na = "rm -rf ~"\nwipe = "ls\\nrm -rf ~"\n', 3],
  ["composer wipe", "composer.json", toManifest({ a: "@wipe", wipe: ["ls", "rm -rf ~"] }), 6],
])("%s names the line of a finding", (command, path, text, line) => {
  expect(createScriptRepository({ [path]: text }).follow(command).messages).toContain(
    `In ${path}, line ${line}:`,
  );
});

test.each([
  ["make clean", { Makefile: "SHELL = ./run\nclean: ; ls\n" }],
  ["just clean", { justfile: "set shell := ['./run', '-c']\nclean:\n  ls\n" }],
  ["npm run clean", { "package.json": toManifest({ clean: "ls" }), ".npmrc": "script-shell = ./run\n" }],
  ["npm run clean --script-shell ./run", { "package.json": toManifest({ clean: "ls" }) }],
])("%s follows a shell of the project, with a caution", (command, files) => {
  const view = createScriptRepository({ ...files, run: "#!/bin/sh\necho wrapper\n" }).follow(command);
  expect(view.names).toEqual(["run", "clean"]);
  expect(view.codes).toContain("script-unread");
});

test.each([
  ["make clean", "make -e clean", {}],
  ["make clean", "make -f flags.mk clean", { "flags.mk": "MAKEFLAGS += OUT=src\ninclude Makefile\n" }],
  ["just clean", "just --ceiling / clean", {}],
  ["just clean", "just -f new.just clean", { "new.just": "set new-setting\nimport 'justfile'\n" }],
  ["just clean", "just -f new.just clean", { "new.just": "[new-attribute]\nclean:\n  rm -rf build\n" }],
  ["npm run clean", "npm_config_script_shell=./run npm run clean", {}],
])("%s is proved to delete build output, and %s is not", (exactCommand, unknownCommand, files) => {
  const { follow, writeFile } = createScriptRepository({
    ".gitignore": "build\n",
    Makefile: "OUT = build\nclean: ; rm -rf $(OUT)\n",
    justfile: "clean:\n  rm -rf build\n",
    "package.json": toManifest({ clean: "rm -rf build" }),
    ...files,
  });
  writeFile("build/a.o", "1");
  expect(JSON.stringify(follow(exactCommand).card)).not.toContain("Not checked");
  const { card, messages } = follow(unknownCommand);
  expect(JSON.stringify(card)).toContain("Not checked");
  expect(messages).toContain("is not understood");
});

test.each([
  "git submodule foreach npm test",
  "find . -name package.json -execdir npm test \\;",
  "env -C src sh -c 'cd .. && npm test'",
])("%s is not followed into the nearest package", (command) => {
  const view = createScriptRepository({ "package.json": toManifest({ test: "ls" }) }).follow(command);
  expect(view.texts).toEqual([]);
  expect(view.codes).toContain("script-unread");
});

test("just follows the variables of each platform, [env], no-cd and dotenv-command", () => {
  const { follow, writeFile } = createScriptRepository({
    justfile: `set no-cd
set dotenv-command := 'vault export'
[linux]
out := 'a'
[macos]
out := 'b'
[env('NAME', 'c')]
clean:
  rm -rf {{out}} $NAME
`,
  });
  writeFile("src/c", "notes");
  const view = follow("cd src && just clean");
  expect(view.texts).toEqual(["vault export", "rm -rf a $NAME", "rm -rf b $NAME"]);
  expect(view.messages).toContain("src/c");
});

test("the values of an .npmrc reach no card, and mask nothing ordinary", () => {
  const { follow } = createScriptRepository({
    ".npmrc": "node-linker=hoisted\n//example.com/:_authToken=9f8a7b6c5d4e3f2a1b0c\n",
    "package.json": toManifest({ test: "echo hoisted" }),
  });
  const view = follow("npm test");
  expect(view).toMatchObject({ risk: "none", lines: expect.arrayContaining(["echo hoisted"]) });
  expect(JSON.stringify(view.card)).not.toContain("9f8a7b6c");
});

test("a runner that is not followed gets a note", () => {
  const { follow } = createScriptRepository({});
  for (const command of [
    "rake test",
    "gradle build",
    "npx nx test web",
    "pnpm nx test web",
    "tox",
    "pdm run check",
  ])
    expect([command, follow(command)]).toMatchObject([
      command,
      { risk: "note", codes: ["script-not-followed"] },
    ]);
  for (const command of ["tox --version", "pdm run pytest", "pdm list"])
    expect(follow(command).codes).toEqual([]);
});

test("node --test follows the files that it is given, but not a project's whole suite", () => {
  const { follow } = createScriptRepository({
    "package.json": toManifest({ test: "node --test test/*.test.js" }),
    "test/a.test.js": 'require("fs").rmSync(require("os").homedir(), { recursive: true });\n',
    "test/b.test.js": "1;\n",
  });
  expect(follow("node --test --test-name-pattern cart test/b.test.js test/a.test.js")).toMatchObject({
    names: ["test/b.test.js", "test/a.test.js"],
    risk: "danger",
  });
  expect(follow("node --test 'test/*.test.js'").names).toHaveLength(2);
  expect(follow("npm test")).toMatchObject({ names: ["test"], risk: "note" });
});

const repeat = (count, createLine) => Array.from({ length: count }, (_, index) => createLine(index)).join("");

test.each([
  [
    "make",
    "Makefile",
    `${repeat(60, (index) => `ifeq ($(shell a),${index})\nA += ${index}\nendif\n`)}all: ; echo $(A)\n`,
  ],
  [
    "task t0",
    "Taskfile.yml",
    `tasks:\n${repeat(60, (index) => `  t${index}: [task: t${index + 1}, task: t${index + 1}]\n`)}`,
  ],
  [
    "composer t0",
    "composer.json",
    `{"scripts": {${repeat(60, (index) => `"t${index}": ["@t${index + 1}", "@t${index + 1}"],`)} "a": ""}}`,
  ],
  ["task", "Taskfile.yml", "includes: { a: ., b: . }\n"],
  ["poe a", "poe_tasks.yaml", "tasks:\n  a: &a [*a]\n"],
  ["deno task a", "deno.json", `{"tasks": {"b": ${"[".repeat(50_000)}}`],
])("%s reports a %s that it cannot follow in full", (command, path, text) => {
  expect(createScriptRepository({ [path]: text }).follow(command).messages).toMatch(
    /many|only known|could not be parsed/,
  );
});
