import { JAVASCRIPT_TOOL_FORMS } from "../forms/javascript.ts";
import { PYTHON_TOOL_FORMS } from "../forms/python.ts";
import { JVM_BUILD_FORMS } from "../forms/tasks.ts";
import { CARGO_FORMS, GO_FORMS, OTHER_TOOL_FORMS } from "../forms/build-tools.ts";
import { UNKNOWN_PROGRAM_RISKS } from "../default-risks.ts";
import type { ProgramSpec } from "../program-spec.ts";
import { selectAfterVerb } from "./password-clients.ts";
import { CARGO_SPELLINGS, JVM_BUILD_SPELLINGS } from "./spellings.ts";

const OTHER_COMPILERS = ["as", "ld", "nasm", "gfortran", "ghc", "nvcc", "swiftc"];

export const listBuildPrograms = (): ProgramSpec[] => [
  {
    names: ["gcc", "g++", "cc", "c++", "clang", "clang++", "rustc", "pandoc", ...OTHER_COMPILERS],
    behaviors: { compiles: { withoutOption: ["-E", "-t", "--to"] }, "replaces-content": true },
    effects: [{ access: "write", options: ["-o", "--output"] }],
    examples: { "gcc a.c -o /usr/bin/ls": "system-change", "gcc a.c -o a": "none" },
  },
  {
    names: ["cargo"],
    spellings: CARGO_SPELLINGS,
    acceptsPlusOptions: true,
    secrets: [{ label: "secret", ...selectAfterVerb(/^login$/), trigger: /\blogin / }],
    valueOptions: ["-C", "-Z", "--config", "--color"],
    switches: ["-q", "-v", "--quiet", "--verbose", "--locked", "--offline", "--frozen"],
    subcommands: [
      {
        names: ["test", "build", "check", "clippy", "fmt", "doc"],
        valueOptions: ["-p", "--package", "--test"],
      },
    ],
    risks: [
      { finding: "publishes", verbs: ["publish", "yank"], withoutOption: ["--dry-run"] },
      { finding: "installs-packages", verbs: ["install", "add"] },
    ],
    rules: { forms: CARGO_FORMS, manifestNames: ["Cargo.toml"] },
    examples: {
      "cargo +nightly publish": "publish",
      "cargo publish --dry-run": "none",
      "cargo login SECRET": "masked",
      "cargo test publish": "none",
    },
  },
  {
    names: ["go"],
    behaviors: {
      installs: { verbs: ["get"] },
      compiles: true,
      "replaces-content": { verbs: ["build", "test"] },
    },
    syntax: "words",
    effects: [{ access: "write", options: ["-o"] }],
    subcommands: [{ names: ["test", "build", "vet", "fmt"], valueOptions: ["-run", "-count", "-timeout"] }],
    risks: [{ finding: "installs-packages", verbs: ["install"] }],
    rules: { forms: GO_FORMS, manifestNames: ["go.mod"] },
    examples: { "go install example.com/tool@latest": "installs", "go test ./...": "none" },
  },
  {
    names: ["mvn", "mvnw", "gradle", "gradlew"],
    spellings: JVM_BUILD_SPELLINGS,
    risks: [
      { finding: "publishes", arguments: ["deploy", "publish"] },
      { finding: "resets-database", arguments: ["flyway:clean", "*flywayClean", "liquibase:dropAll"] },
    ],
    rules: { forms: JVM_BUILD_FORMS },
    examples: { "mvn clean deploy": "publish", "./gradlew build": "none" },
  },
  {
    names: ["pytest"],
    valueOptions: ["-k", "-m", "--tb", "--maxfail"],
    rules: { forms: PYTHON_TOOL_FORMS },
    examples: { "pytest -k cart tests": "none" },
  },
  {
    names: ["jest", "mocha"],
    rules: { forms: JAVASCRIPT_TOOL_FORMS },
    examples: { "jest -t cart": "none" },
  },
  {
    names: ["vitest"],
    rules: { forms: JAVASCRIPT_TOOL_FORMS },
    examples: { "vitest run": "none" },
  },
  {
    names: ["playwright"],
    rules: { forms: JAVASCRIPT_TOOL_FORMS },
    examples: { "playwright test": "none" },
  },
  {
    names: ["rspec", "phpunit"],
    rules: { forms: OTHER_TOOL_FORMS },
    examples: { "rspec spec": "none" },
  },
  {
    names: ["eslint", "oxlint", "prettier", "stylelint", "tsc"],
    rules: { forms: JAVASCRIPT_TOOL_FORMS },
    examples: { "tsc --noEmit": "none" },
  },
  {
    names: ["biome"],
    rules: { forms: JAVASCRIPT_TOOL_FORMS },
    examples: { "biome check src": "none" },
  },
  {
    names: ["black", "isort", "flake8", "pylint", "mypy", "pyright"],
    rules: { forms: PYTHON_TOOL_FORMS },
    examples: { "mypy --strict src": "none" },
  },
  {
    names: ["ruff"],
    rules: { forms: PYTHON_TOOL_FORMS },
    examples: { "ruff check .": "none" },
  },
  {
    names: ["gofmt", "rustfmt", "shellcheck", "rubocop"],
    rules: { forms: OTHER_TOOL_FORMS },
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
    rules: { requiresExactRule: true },
    examples: { "java -jar a.jar": "none" },
  },
];
