// Projects whose recipes only print. Each call lists what the followed recipes print, in order, and what is reported.
import { toManifest } from "./fixture.ts";

interface Sample {
  files: Record<string, string>;
  calls: Record<string, string | [printed: string, message: string]>;
}

const WORKSPACE = {
  "package.json": toManifest(
    { show: "echo root" },
    { name: "root", workspaces: ["packages/{api,web}"], packageManager: "npm@11.0.0" },
  ),
  "package-lock.json": '{"lockfileVersion": 3, "packages": {}}',
  "packages/api/package.json": toManifest(
    { show: "echo api", generate: "echo generate", prepare: "echo prepare" },
    { name: "api", version: "1.0.0" },
  ),
  "packages/web/package.json": toManifest(
    { show: "echo web", check: "echo check" },
    { name: "web", dependencies: { api: "*" } },
  ),
};

export const RUNNER_SAMPLES: Record<string, Sample> = {
  "make: conditions": {
    files: {
      Makefile: `SYSTEM := $(shell uname)
ifneq ($(findstring Linux,$(SYSTEM)),)
A = linux
else ifeq ($(SYSTEM),Darwin)
A = darwin
else
A = other
endif
COPY := $(A)
ifdef CI
B = ci
endif
B ?= local
ifdef OUT
C = $(OUT)
else
C = build
endif
ifeq ($(OS),Windows_NT)
SHELL = cmd.exe
endif
ifeq ($(origin C),file)
D = file
endif
a: ; @echo $(COPY) $(COPY)
b: ; @echo $(B)
c: ; @echo $(C) $(D)
d: ; @echo $(if $(SYSTEM),yes,no)
`,
    },
    calls: {
      "make a": "linux linux, darwin darwin, other other",
      "make a A=x": "x x",
      "make b": "local, ci",
      "CI=1 make b": "ci",
      "make -j4 -s c": "build file",
      "make d": "yes, no",
    },
  },
  "make: rules": {
    files: {
      Makefile: `VPATH = lib
.SUFFIXES: .in .txt
%.out: %.absent ; @echo absent
%.out: %.in ; @echo $<
x%.log: ; @echo $*
%.log: ; @echo other
.in.txt: ; @echo suffix $@
V = plain
%.var: V = pattern
%.var: ; @echo $(V)
both: a.out b.out
link: tool
fallback: nothing
.DEFAULT: ; @echo default $@
.SECONDEXPANSION:
late: $$@.var
`,
      "a.in": "",
      "lib/b.in": "",
      "tool.sh": "",
    },
    calls: {
      "make a.out": "a.in",
      "make b.out": "lib/b.in",
      "make sub/x1.log": "sub/1",
      "make 1.log 2.log": "other, other",
      "make a.txt": "suffix a.txt",
      "make late": "pattern",
      "make fallback": "default nothing",
      "make both": ["a.in", "also runs for other files"],
      "make -s link": ["default tool", "built-in rule"],
      "make --eval 'extra: ; @echo evaluated' extra": "evaluated",
    },
  },
  "make: overrides and settings": {
    files: {
      Makefile:
        "A = file\noverride B = first\nB = second\nall: ; @$(MAKE) -s show\nshow: ; @echo $(A) $(B)\nwrite: ; @echo $(file >x,y)\n",
      "flags.mk": "MAKEFLAGS += -e\nall: ; @echo flags\n",
      "shell.mk":
        "SHELL = /usr/bin/env LC_ALL=C bash\n.SHELLFLAGS = -eu -o pipefail -c\nMAKEFLAGS += -rR --no-print-directory\nall: ; @echo bash\n",
    },
    calls: {
      "make A='a b' B=c": "a b first",
      "A=environment make -e show": ["environment first", "-e is not understood"],
      "make write": ["${computed_by_make}", "$(file) is not understood"],
      "make -f flags.mk": ["flags", "MAKEFLAGS is not understood"],
      "make --makef shell.mk": "bash",
    },
  },
  just: {
    files: {
      justfile: `set allow-duplicate-variables
set export := false
import 'more.just'
import? 'absent.just'
mod db "tools/db.justfile"
place := "root"
system := if os() == "linux" {
  "linux"
} else {
  "other"
}
exact := if place == "root" { "same" } else { "different" }

show:
  @echo {{place}} {{exact}}
choose:
  @echo {{system}}
[arg("dir", long)]
[arg("force", short="f", value="yes")]
options dir force="no":
  @echo {{dir}} {{force}}
chain: (db::fresh "x") && show
`,
      "more.just": 'place := "import"\n',
      "tools/db.justfile": 'fresh name="all":\n  @echo {{name}}\n',
      "sub/justfile": "set fallback\nown:\n  @echo own\n",
    },
    calls: {
      just: "root same",
      "just --set place x show": "x different",
      "just choose show": "linux, other, root same",
      "just options --dir a -f": "a yes",
      "just db fresh": "all",
      "just chain": "x, root same",
      "just -f justfile -d tools": "root same",
      "just sub/own": "own",
      "cd sub && just show": "root same",
    },
  },
  Taskfile: {
    files: {
      "Taskfile.yml": `version: '3'
includes:
  db:
    taskfile: tools
    dir: tools
    aliases: [d]
    vars: { NAME: included }
  absent: { taskfile: absent.yml, optional: true }
vars:
  NAME: global
  OUT: '{{.OUT | default "build"}}'
tasks:
  default: echo {{.NAME}} {{.OUT}}
  all:
    aliases: [a]
    deps: [default]
    cmds:
      - defer: echo deferred
      - echo first
      - task: greet
        vars: { WHO: you }
      - for: [x, y]
        cmd: echo {{.ITEM}}
  greet:
    vars:
      WHO: '{{default "me" .WHO}}'
    status: [echo status; false]
    cmd: echo {{.WHO}} {{.CLI_ARGS}}
  branch: echo {{if eq OS "linux"}}linux{{else}}other{{end}}
  known: echo {{if .NAME}}set{{else}}unset{{end}}
  run-*: echo {{index .MATCH 0}}
  computed: echo {{now}}
`,
      "tools/Taskfile.yml":
        "version: '3'\ntasks:\n  fresh:\n    - task: inner\n    - task: :run-root\n  inner: echo {{.NAME}}\n",
    },
    calls: {
      task: "global build",
      "task NAME=x OUT=y": "x y",
      "cd src && task a": "global build, first, status; false, you, x, y, deferred",
      "task greet -- a b": "status; false, me a b",
      "task d:fresh": "included, global, root",
      "task known": "set",
      "task branch": "linux, other",
      "task computed": ["${computed_by_task}", "only known when it runs"],
      "task absent": ["", "was not found"],
    },
  },
  composer: {
    files: {
      "composer.json": toManifest(
        {
          first: "echo first",
          all: ["@first x", "@putenv A=b", "echo all @no_additional_args", "echo @additional_args end"],
          "post-autoload-dump": ["Shop\\Hooks::run", "echo dumped"],
          "post-update-cmd": "@first",
        },
        { "scripts-aliases": { first: ["one"] } },
      ),
    },
    calls: {
      "composer first": "first",
      "composer one": "first",
      "composer run all -- y": "first x y, all, y end",
      "composer install": ["dumped, first", "Hooks::run is not understood"],
      "composer install --no-scripts": "",
      "composer show": "",
    },
  },
  poe: {
    files: {
      "pyproject.toml": `[tool.poe]
include = "more.toml"

[tool.poe.tasks]
first = "echo first"
all = ["first x", { shell = "echo inline" }, "included"]
last.cmd = """
echo a # A comment
  b
"""
last.deps = ["first"]

[tool.poe.tasks.choose]
control.expr = "1"
switch = [{ case = "1", cmd = "echo one" }, { cmd = "echo other" }]
`,
      "more.toml": '[tool.poe.tasks]\nincluded = "echo included"\n',
    },
    calls: {
      "cd src && poe first -v": "first -v",
      "poe all": "first x, inline, included",
      "poe last": "first, a \\\nb",
      "poe choose": "one, other",
    },
  },
  pixi: {
    files: {
      "pixi.toml": `[workspace]
channels = []
platforms = ["linux-64", "osx-arm64"]

[tasks]
first = "echo first"
greet = { cmd = "echo {{ who }}", args = [{ arg = "who", default = "me" }] }
all = { cmd = ["echo", "all"], depends-on = ["first", { task = "greet", args = ["you"] }] }
system = "echo any"

[target.linux-64.tasks]
system = "echo linux"
`,
    },
    calls: {
      "pixi run first x": "first x",
      "pixi run greet": "me",
      "pixi r all": "first, you, all",
      "pixi run --skip-deps all": "all",
      "pixi run system": "any, linux",
      "pixi run true": "",
    },
  },
  Turborepo: {
    files: {
      ...WORKSPACE,
      "turbo.json": `{
  "tasks": {
    "show": { "dependsOn": ["^show"] },
    "generate": {},
    "//#show": {},
    "web#check": { "dependsOn": ["api#show", "//#show"] },
  }
}`,
      "packages/api/turbo.json": '{"extends": ["//"], "tasks": {"show": {"dependsOn": ["generate"]}}}',
    },
    calls: {
      "turbo run show --filter web -- x": "generate, api x, web x",
      "turbo check": "generate, api, root, check",
      "turbo show": "generate, api, web, root",
    },
  },
  "package managers": {
    files: WORKSPACE,
    calls: {
      "npm run show -g": "root",
      "npm run-sc show": "root",
      "npm run --fetch-retries 1 show": ["root", "--fetch-retries is not understood"],
      "npm exec -ws -- npm run show": "api, web",
      "npx -w web npm run show": "web",
      "npm pack ./packages/api --dry-run": "prepare",
      "yarn workspaces foreach -A exec npm run show": "root, api, web",
      "bun run --parallel show 'sh*'": "root",
      "pnpm recursive exec npm run show": "api, web",
      "pnpm with 9 show": ["", "with is neither a script"],
      "npm explore api": ["", "explore is not understood"],
    },
  },
};
