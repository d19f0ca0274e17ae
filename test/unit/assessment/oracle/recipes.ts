// Generates the files of task runners. Each recipe first prints a marker, so that the output shows which ones ran.
import { type Grammar, listAlternatives, type Random } from "./random.ts";

/** The files of one task runner, and the commands that start it. In a file, `<recipe>` is a marker and a command. */
interface Runner {
  /** Maps each path to its sections. One alternative of each section is written. */
  files: Record<string, string[][]>;
  calls: string;
}

const RECIPE_GRAMMAR: Grammar = {
  recipe: ["echo MARKER; <portable>", "echo MARKER && <portable>"],
  /** Holds neither `$` nor a double quote nor a backslash, so that it needs no escaping. */
  portable:
    listAlternatives(`<removal> ¦ <removal> ¦ <copy> ¦ <write> ¦ <creation> ¦ git <save> ¦ git <discard>
    cd <directory> && <local>`),
  task: ["clean", "clean", "stage", "all"],
};

const MAKE: Runner = {
  files: {
    Makefile: [
      [
        "OUT = <directory>",
        "OUT ?= <directory>",
        "OUT := <directory>\nOUT += <directory>",
        "OUT = $(NAME)\nNAME = <directory>",
        "OUT := $(wildcard src/*.js)",
        "OUT := $(shell echo <directory>)",
        "ifeq ($(shell uname),Linux)\nOUT = <directory>\nelse\nOUT = <directory>\nendif",
        "ifdef FAST\nOUT = <directory>\nelse\nOUT = <directory>\nendif",
        "OUT = dist\nclean: OUT = <directory>",
        "OUT = dist\ncl%: OUT = <directory>",
        "OUT = dist\n-include rules.mk",
        "OUT = $(if $(shell uname),<directory>,<directory>)",
        "OUT = dist\nifneq ($(findstring Linux,$(shell uname)),)\nOUT += <directory>\nendif",
        "override OUT = <directory>\nOUT = <directory>",
        "$(eval OUT := <directory>)",
        "OUT = dist\nall: OUT = <directory>",
        "MAKEFLAGS += -e\nOUT = <directory>",
      ],
      ["", "", ".PHONY: all clean stage", ".ONESHELL:", ".DEFAULT_GOAL := clean", ".IGNORE:"],
      ["all: stage clean", "all: clean stage\n\t<recipe>", "all:\n\t$(MAKE) stage\n\t<recipe>", "all: a.out"],
      [
        "stage:\n\t<recipe>",
        "stage:\n\t-<recipe>\n\t@<recipe>",
        "stage: docs\n\t<recipe>\ndocs:\n\t<recipe>",
      ],
      [
        "clean:\n\techo MARKER; rm -rf $(OUT)",
        "clean:\n\t<recipe>\n\t$(RM) -r $(OUT)",
        "clean::\n\t<recipe>\nclean::\n\t<recipe>",
        "clean:\n\tcd <directory>\n\t<recipe>",
      ],
      [
        "%.out:\n\t<recipe>",
        "%.out: %.missing\n\t<recipe>\n%.out:\n\t<recipe>",
        ".DEFAULT:\n\t<recipe>",
        ".SUFFIXES: .in\n.in.out:\n\t<recipe>\na.in:\n\t<recipe>; touch a.in",
        ".SECONDEXPANSION:\na.out: $$@.dep\na.out.dep:\n\t<recipe>",
      ],
    ],
    "rules.mk": [["OUT = <directory>", "stage: extra\nextra:\n\t<recipe>"]],
  },
  calls: `make ¦ make <task> ¦ make <task> ¦ make <task> <task> ¦ make -k <task> ¦ make <task> OUT=<directory> ¦ make -s <task> FAST=1
    make all OUT=<directory> ¦ OUT=<directory> make <task> ¦ OUT=<directory> make -e <task> ¦ make -C src -f ../Makefile <task> ¦ make -B <task>`,
};

const JUST: Runner = {
  files: {
    justfile: [
      ["", "", "", "set working-directory := 'src'", "set shell := ['bash', '-c']", "import 'extra.just'"],
      [
        "out := '<directory>'",
        "out := env('OUT', '<directory>')",
        "out := `echo <directory>`",
        "out := '<directory>'\nset no-exit-message\nset positional-arguments",
        "base := '<directory>'\nout := if base == 'dist' {\n  'docs'\n} else {\n  base\n}",
        "out := if os() == 'linux' { '<directory>' } else { 'dist' }",
      ],
      ["all: stage clean", "all: stage && clean\n  <recipe>", "all: (clean '<directory>')\n  just stage"],
      [
        "stage:\n  <recipe>",
        "stage:\n  -<recipe>\n  @<recipe>",
        "[no-cd]\nstage:\n  <recipe>",
        "stage:\n  #!/bin/bash\n  cd <directory>\n  <recipe>",
        "[linux]\nstage:\n  <recipe>\n[macos]\nstage:\n  <recipe>",
      ],
      [
        "clean target=out:\n  echo MARKER; rm -rf {{target}}",
        "clean *targets:\n  <recipe>\n  rm -rf {{out}} {{targets}}",
        "[env('target', '<directory>')]\nclean *targets:\n  echo MARKER; rm -rf $target",
        "[working-directory('src')]\nclean target='.':\n  <recipe>",
        "clean $target='dist':\n  echo MARKER; rm -rf $target",
      ],
    ],
    "extra.just": [["extra:\n  <recipe>"]],
  },
  calls: `just ¦ just <task> ¦ just <task> ¦ just stage clean ¦ just clean <directory> ¦ just out=<directory> <task>
    just --set out <directory> <task> ¦ (cd src && just <task>) ¦ OUT=<directory> just <task> ¦ just extra`,
};

const PACKAGE_SCRIPTS: Runner = {
  files: {
    "package.json": [
      ['{"name": "root", "workspaces": ["docs"], "scripts": {'],
      ["", "", '"preclean": "<recipe>",', '"poststage": "<recipe>",', '"postinstall": "<recipe>",'],
      ['"all": "npm run stage && npm run clean",', '"all": "<recipe>",', '"all": "pnpm stage; <recipe>",'],
      ['"stage": "<recipe>",'],
      ['"clean": "<recipe>"', '"clean": "echo MARKER; rm -rf dist"'],
      ["}}"],
    ],
    "docs/package.json": [['{"name": "docs", "scripts": {"clean": "echo MARKER; <local>"}}']],
    "pnpm-workspace.yaml": [["packages: [docs]"], ["", "verifyDepsBeforeRun: false"]],
  },
  calls: `npm run <task> ¦ npm run clean -- <directory> ¦ npm run clean -w docs ¦ npm --prefix docs run clean ¦ (cd src && npm run <task>)
    pnpm run <task> ¦ pnpm run <task> ¦ pnpm <task> ¦ pnpm <task> ¦ pnpm -r run clean ¦ pnpm --filter docs run clean
    pnpm -C docs run clean ¦ pnpm run clean <directory>`,
};

const SHELL_FILES: Runner = {
  files: {
    "tools/run.sh": [
      ["#!/bin/bash\necho MARKER"],
      ["", "set -e", "set -euo pipefail", 'cd "$(dirname "$0")/.."', 'cd "$(dirname "$0")"'],
      ["<command>", "<command>", '. tools/shared.sh\nrm -rf "$target"', "bash tools/shared.sh"],
      [
        "<command>",
        'rm -rf "${1:-dist}"',
        'for item in "$@"; do rm -rf "$item"; done',
        "test -f <file> || exit 0\n<simple>",
      ],
    ],
    "tools/shared.sh": [["echo MARKER\ntarget=<directory>"], ["", "<simple>", "cd <directory>"]],
  },
  calls: `bash tools/run.sh ¦ bash tools/run.sh <path> ¦ ./tools/run.sh <directory> <file> ¦ source tools/shared.sh
    . tools/run.sh ¦ bash < tools/run.sh ¦ (cd tools && ./run.sh)`,
};

/** A package manager takes 20 times as long to start as the others, so it is chosen less often. */
const RUNNERS = [MAKE, MAKE, MAKE, JUST, JUST, SHELL_FILES, SHELL_FILES, SHELL_FILES, PACKAGE_SCRIPTS];

/** Returns the files of one task runner, and `callCount` commands that start it. */
export function generateRecipes(random: Random, commandGrammar: Grammar, callCount: number) {
  const grammar = { ...commandGrammar, ...RECIPE_GRAMMAR };
  const { files, calls } = random.pickItem(RUNNERS);
  let markerCount = 0;
  const generateFile = (sections: string[][]) =>
    sections
      .map((alternatives) => `${random.expandText(random.pickItem(alternatives), grammar)}\n`)
      .join("")
      .replaceAll("MARKER", () => `recipe-${++markerCount}-`);
  return {
    files: Object.fromEntries(
      Object.entries(files).map(([path, sections]) => [path, generateFile(sections)]),
    ),
    calls: Array.from({ length: callCount }, () =>
      random.expandText(random.pickItem(listAlternatives(calls)), grammar),
    ),
  };
}
