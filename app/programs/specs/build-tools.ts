import { JAVASCRIPT_TOOL_FORMS } from "../forms/javascript.ts";
import { PYTHON_TOOL_FORMS } from "../forms/python.ts";
import { JVM_BUILD_FORMS, PLAIN_TARGET_FORMS } from "../forms/tasks.ts";
import { CARGO_FORMS, GO_FORMS, OTHER_TOOL_FORMS } from "../forms/build-tools.ts";
import { UNKNOWN_PROGRAM_RISKS } from "../default-risks.ts";
import type { ProgramSpec } from "../program-spec.ts";
import type { RuleSpec } from "../rule-spec.ts";
import { selectAfterVerb } from "./password-clients.ts";
import { TEST_FILTER_OPTIONS } from "./shared.ts";

const OTHER_COMPILERS = ["as", "ld", "nasm", "gfortran", "ghc", "nvcc", "swiftc"];
const JAVASCRIPT_TEST_RULES: RuleSpec = { operands: "files", textOptions: TEST_FILTER_OPTIONS };
const JAVASCRIPT_LINT_RULES: RuleSpec = { operands: "files", switches: ["--noEmit"] };
const PYTHON_LINT_RULES: RuleSpec = { operands: "files", switches: ["--diff", "--strict"] };

export const listBuildPrograms = (): ProgramSpec[] => [
  {
    names: ["gcc", "g++", "cc", "c++", "clang", "clang++", "rustc", "pandoc", ...OTHER_COMPILERS],
    behaviors: { compiles: { withoutOption: ["-E", "-t", "--to"] }, "replaces-content": true },
    effects: [{ access: "write", options: ["-o", "--output"] }],
    examples: { "gcc a.c -o /usr/bin/ls": "system-change", "gcc a.c -o a": "none" },
  },
  {
    names: ["cargo"],
    acceptsPlusOptions: true,
    secrets: [{ label: "secret", ...selectAfterVerb(/^login$/), trigger: /\blogin / }],
    valueOptions: ["-C", "-Z", "--config", "--color"],
    switches: ["-q", "-v", "--quiet", "--verbose", "--locked", "--offline", "--frozen"],
    subcommands: [
      {
        names: ["test", "build", "check", "clippy", "fmt", "doc"],
        rules: {
          operands: "files",
          switches: ["--lib", "--workspace", "--all-targets", "--all-features", "--nocapture"],
          textOptions: ["-p", "--package", "--test"],
        },
      },
    ],
    risks: [
      { finding: "publishes", verbs: ["publish", "yank"], withoutOption: ["--dry-run"] },
      { finding: "installs-packages", verbs: ["install", "add"] },
    ],
    rules: { operands: "fixed", forms: CARGO_FORMS },
    examples: {
      "cargo +nightly publish": "publish",
      "cargo publish --dry-run": "none",
      "cargo login SECRET": "masked",
      "cargo test publish": "none",
    },
  },
  {
    names: ["go"],
    behaviors: { compiles: true, "replaces-content": { verbs: ["build", "test"] } },
    syntax: "words",
    effects: [{ access: "write", options: ["-o"] }],
    subcommands: [
      {
        names: ["test", "build", "vet", "fmt"],
        rules: {
          operands: "files",
          switches: ["-race", "-short", "-cover"],
          textOptions: ["-run", "-count", "-timeout"],
        },
      },
    ],
    risks: [{ finding: "installs-packages", verbs: ["install"] }],
    rules: { operands: "fixed", forms: GO_FORMS },
    examples: { "go install example.com/tool@latest": "installs", "go test ./...": "none" },
  },
  {
    names: ["task"],
    rules: { operands: "fixed", forms: PLAIN_TARGET_FORMS },
    examples: { "task test": "none" },
  },
  {
    names: ["mvn", "mvnw", "gradle", "gradlew"],
    risks: [
      { finding: "publishes", arguments: ["deploy", "publish"] },
      { finding: "resets-database", arguments: ["flyway:clean", "*flywayClean", "liquibase:dropAll"] },
    ],
    rules: { operands: "fixed", forms: JVM_BUILD_FORMS },
    examples: { "mvn clean deploy": "publish", "./gradlew build": "none" },
  },
  {
    names: ["pytest"],
    rules: {
      operands: "files",
      switches: ["-x", "-s", "-vv", "-xvs", "--lf"],
      textOptions: ["-k", "-m", "--tb", "--maxfail"],
      forms: PYTHON_TOOL_FORMS,
    },
    examples: { "pytest -k cart tests": "none" },
  },
  {
    names: ["jest", "mocha"],
    rules: { ...JAVASCRIPT_TEST_RULES, forms: JAVASCRIPT_TOOL_FORMS },
    examples: { "jest -t cart": "none" },
  },
  {
    names: ["vitest"],
    subcommands: [{ names: ["run"], rules: JAVASCRIPT_TEST_RULES }],
    rules: { forms: JAVASCRIPT_TOOL_FORMS },
    examples: { "vitest run": "none" },
  },
  {
    names: ["playwright"],
    subcommands: [{ names: ["test"], rules: JAVASCRIPT_TEST_RULES }],
    rules: { forms: JAVASCRIPT_TOOL_FORMS },
    examples: { "playwright test": "none" },
  },
  {
    names: ["rspec", "phpunit"],
    rules: { operands: "files", textOptions: ["--example", "--filter"], forms: OTHER_TOOL_FORMS },
    examples: { "rspec spec": "none" },
  },
  {
    names: ["eslint", "oxlint", "prettier", "stylelint", "tsc"],
    rules: { ...JAVASCRIPT_LINT_RULES, forms: JAVASCRIPT_TOOL_FORMS },
    examples: { "tsc --noEmit": "none" },
  },
  {
    names: ["biome"],
    subcommands: [{ names: ["check", "lint", "format"], rules: JAVASCRIPT_LINT_RULES }],
    rules: { forms: JAVASCRIPT_TOOL_FORMS },
    examples: { "biome check src": "none" },
  },
  {
    names: ["black", "isort", "flake8", "pylint", "mypy", "pyright"],
    rules: { ...PYTHON_LINT_RULES, forms: PYTHON_TOOL_FORMS },
    examples: { "mypy --strict src": "none" },
  },
  {
    names: ["ruff"],
    subcommands: [{ names: ["check", "format"], rules: PYTHON_LINT_RULES }],
    rules: { forms: PYTHON_TOOL_FORMS },
    examples: { "ruff check .": "none" },
  },
  {
    names: ["gofmt", "rustfmt", "shellcheck", "rubocop"],
    rules: { operands: "files", switches: ["-l", "-w"], forms: OTHER_TOOL_FORMS },
    examples: { "gofmt -l .": "none" },
  },
  {
    names: [
      "tsgo",
      "vue-tsc",
      "vite",
      "next",
      "astro",
      "unittest",
      "py_compile",
      "pest",
      "phpstan",
      "golangci-lint",
      "staticcheck",
      "goimports",
      "gofumpt",
      "flutter",
      "dart",
      "zig",
      "cmake",
      "ctest",
    ],
    // Only some of their subcommands are declared.
    risks: UNKNOWN_PROGRAM_RISKS,
    rules: { forms: [...JAVASCRIPT_TOOL_FORMS, ...PYTHON_TOOL_FORMS, ...OTHER_TOOL_FORMS] },
    examples: { "golangci-lint run": "none", "astro db drop": "destructive-verb" },
  },
  {
    names: ["gdb", "lldb", "dc", "m4", "java", "jshell", "irb", "r"],
    rules: { operands: "exact-only" },
    examples: { "java -jar a.jar": "none" },
  },
];
