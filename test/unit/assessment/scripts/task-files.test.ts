import { expect, test } from "vitest";
import { createScriptRepository } from "./fixture.ts";

const MAKEFILE = `include config.mk
OUT ?= out
VERSION := $(shell git describe)
TOKEN = 9f8a7b6c5d4e3f2a1b0c
define greet
echo hello $(1)
endef
.PHONY: all
all: a.o | stop
\t@$(call greet,$@) $^
stop: ; -docker compose down -v
%.o: %.c
\t$(Q)$(CC) -c $< \\
\t  -o $@
clean:
ifeq ($(MODE),full)
\trm -rf $(OUT)/
else
\techo partial
endif
nested:
\tcd src
\t$(MAKE) -C sub
upload:
\tupload $(TOKEN)
`;

test("make runs prerequisites, expands variables and runs $(shell) while it reads", () => {
  const { follow } = createScriptRepository({
    Makefile: MAKEFILE,
    "config.mk": "MODE = full\n",
    "sub/Makefile": "first:\n\techo sub\n",
  });
  expect(follow("make -j 4").texts).toEqual([
    "git describe",
    "cc -c a.c \\\n  -o a.o",
    "docker compose down -v",
    "echo hello all a.o",
  ]);
  expect(follow("make").messages).toContain("In Makefile, line 11:");
  expect(follow("make clean OUT=~").risk).toBe("danger");
  expect(follow("make clean MODE=x").texts.at(-1)).toBe("echo partial");
  expect(follow("make -n clean").texts).toEqual(["git describe"]);
  expect(follow("make nested").texts.at(-1)).toBe("echo sub");
  expect(follow("make -f sub/Makefile").texts).toEqual(["echo sub"]);
  expect(follow("make upload").lines.join("\n")).not.toContain("9f8a7b6c5d4e3f2a1b0c");
});

test("a shell variable before a command is kept if the Makefile defines it", () => {
  const { follow } = createScriptRepository({ Makefile: "export RUN = ls\nall: ; $${RUN} src\n" });
  expect(follow("make").texts).toEqual(["${RUN} src"]);
});

test("a Makefile that expands without end gives a caution", () => {
  const { follow } = createScriptRepository({ Makefile: "A = $(A) $(A)\nall: all\n\techo $(A)\n" });
  expect(follow("make").codes).toContain("script-unread");
});

test("just runs dependencies, arguments, backticks and shebang recipes", () => {
  const { follow } = createScriptRepository({
    justfile: `import 'more.just'
root := "build" / "out"
commit := \`git rev-parse HEAD\`
alias c := clean

# Doesn't deploy.
default: (clean "tmp") && report
    @echo {{root}}

[no-cd]
clean target="dist":
    rm -rf {{ target }}
`,
    "more.just": "report:\n  #!/usr/bin/env bash\n  echo done\n",
  });
  expect(follow("just").texts).toEqual([
    "git rev-parse HEAD",
    "rm -rf tmp",
    "echo build/out",
    "#!/usr/bin/env bash\necho done",
  ]);
  expect(follow("just c ~").messages).toContain("In justfile, line 12:");
  expect(follow("just c ~").risk).toBe("danger");
  expect(follow("just --list").texts).toEqual([]);
});

test("mise runs the tasks of mise.toml and file tasks, with their dependencies", () => {
  const { follow } = createScriptRepository({
    "mise.toml": `[tasks]
fmt = "gofmt -w ."

[tasks."db:reset"]
alias = "reset"
depends = ["lint"]
run = """
echo start
dropdb shop
"""
`,
    "mise-tasks/lint/_default": '#!/bin/sh\n#MISE depends=["lint:*"]\n',
    "mise-tasks/lint/go": "#!/bin/sh\ngo vet\n",
  });
  expect(follow("mise run fmt -l").texts).toEqual(["gofmt -w . -l"]);
  const view = follow("mise reset");
  expect(view.names).toEqual(["lint:go", "lint", "db:reset"]);
  expect(view.messages).toContain("In mise.toml, line 9:");
});

test("deno task follows dependencies, and falls back to package.json", () => {
  const { follow } = createScriptRepository({
    "deno.jsonc":
      '// Tasks\n{"tasks": {\n"wipe": "git push --force",\n"ship": {"command": "echo", "dependencies": ["wipe", "ship"]},}}',
    "package.json": '{"scripts": {"lint": "eslint"}}',
  });
  expect(follow("cd src && deno task ship now")).toMatchObject({
    texts: ["git push --force", "echo now"],
    messages: expect.stringContaining("deno.jsonc, line 3"),
  });
  expect(follow("deno task lint").texts).toEqual(["eslint"]);
});

test.each([
  ["addprefix", `$(addprefix ${"a".repeat(40_000)},${"b ".repeat(20_000)})`],
  ["foreach", `$(foreach a,${"b ".repeat(20_000)},${"a".repeat(40_000)})`],
  ["subst", `$(subst b,${"a".repeat(40_000)},${"b ".repeat(20_000)})`],
])("a result of $(%s) that exceeds the limit is reported", (_name, call) => {
  const { follow } = createScriptRepository({ Makefile: `A := ${call}\nall:\n\techo done\n` });
  expect(follow("make")).toMatchObject({ codes: ["script-unread"], texts: ["echo done"] });
});
