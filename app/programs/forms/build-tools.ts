// The forms of the test runners, linters and compilers of languages other than JavaScript and Python.
import type { CommandForm } from "../rule-spec.ts";
import { DURATION, NAMES, NUMBER, TEST_FILTER, WORD } from "./values.ts";

const TOOL: CommandForm = { rule: "tasks", operands: "paths" };
const TEST_RUNNER: CommandForm = { ...TOOL, testOperands: "searched" };
const FIXER: CommandForm = { rule: "format", operands: "paths" };

/** Any other operand is an import path, which may name a dependency. */
const GO_PACKAGE = /^[./]|\.go$/;
const GO_BUILD: CommandForm = { ...TOOL, requiredOperands: GO_PACKAGE };
const GO_LINT: CommandForm = {
  ...GO_BUILD,
  programs: ["golangci-lint"],
  verbs: ["run"],
  values: { "--timeout": DURATION, "--build-tags --enable --disable --enable-only --new-from-rev": NAMES },
};

export const GO_FORMS: CommandForm[] = [
  {
    ...GO_BUILD,
    verbs: ["test"],
    switches: "-v -race -short -cover -failfast -json -benchmem",
    values: {
      "-run -skip -bench": TEST_FILTER,
      "-count -p -parallel": NUMBER,
      "-timeout -benchtime": DURATION,
      "-tags": NAMES,
    },
  },
  {
    ...GO_BUILD,
    verbs: ["build", "vet"],
    switches: "-v -race -trimpath",
    values: { "-tags": NAMES, "-o": /^\/dev\/null$/ },
  },
  { ...GO_BUILD, verbs: ["fmt"], rule: "format" },
  { verbs: ["doc"], switches: "-all -src -short -u", operands: /^(?!.*\.\.)\w[\w./-]*$/ },
];

const CARGO_OPTIONS =
  "-q -v --quiet --verbose --workspace --all --lib --bins --tests --examples --doc --all-targets --all-features " +
  "--no-default-features --release --locked --offline --frozen";
const CARGO_BUILD: CommandForm = {
  rule: "tasks",
  switches: CARGO_OPTIONS,
  values: {
    "-p --package --test --bin --example --features --exclude": NAMES,
    "-j --jobs --test-threads": NUMBER,
    "--message-format --color": WORD,
  },
};
const CARGO_FORMAT: CommandForm = {
  verbs: ["fmt"],
  values: { "-p --package": NAMES },
  forwardsArguments: true,
};

export const CARGO_FORMS: CommandForm[] = [
  {
    ...CARGO_BUILD,
    verbs: ["test", "nextest run"],
    switches: `${CARGO_OPTIONS} --nocapture --no-capture --no-fail-fast --exact --show-output`,
    previewSwitches: "--no-run --list",
    operands: /^\w[\w:]*$/,
    forwardsArguments: true,
  },
  { ...CARGO_BUILD, verbs: ["build", "check", "doc"], switches: `${CARGO_OPTIONS} --no-deps` },
  {
    ...CARGO_BUILD,
    verbs: ["clippy"],
    values: { ...CARGO_BUILD.values, "-D -W -A": NAMES },
    forwardsArguments: true,
  },
  { ...CARGO_FORMAT, rule: "tasks", withOption: "--check", switches: "--all --check" },
  { ...CARGO_FORMAT, rule: "format", switches: "--all" },
];

export const OTHER_TOOL_FORMS: CommandForm[] = [
  { ...FIXER, programs: ["gofmt", "goimports", "gofumpt"], withOption: "-w", switches: "-w -l -s" },
  { ...TOOL, programs: ["gofmt", "goimports", "gofumpt"], switches: "-l -d -s" },
  { ...GO_LINT, rule: "format", withOption: "--fix", switches: "-v --fix" },
  { ...GO_LINT, switches: "-v" },
  { ...GO_BUILD, programs: ["staticcheck"] },
  { ...TOOL, programs: ["rustfmt"], withOption: "--check", switches: "--check" },
  { ...FIXER, programs: ["rustfmt"], values: { "--edition": NUMBER } },
  { ...TOOL, programs: ["shellcheck"], switches: "-x", values: { "-S -s -f --severity --shell": WORD } },
  {
    ...TEST_RUNNER,
    programs: ["rspec"],
    ecosystem: "ruby",
    switches: "-b --backtrace --fail-fast --no-color --only-failures",
    values: {
      "-e --example -t --tag": TEST_FILTER,
      "--seed": NUMBER,
      "-f --format": /^(?:[dp]|documentation|progress)$/,
    },
    previewSwitches: "--dry-run",
  },
  {
    ...FIXER,
    programs: ["rubocop"],
    ecosystem: "ruby",
    withOption: "-a -A --autocorrect",
    switches: "-a -A --autocorrect",
  },
  { ...TOOL, programs: ["rubocop"], ecosystem: "ruby", values: { "--only": NAMES } },
  {
    ...TEST_RUNNER,
    programs: ["rails"],
    verbs: ["test"],
    ecosystem: "ruby",
    switches: "-v",
    values: { "-n": TEST_FILTER },
  },
  {
    ...TEST_RUNNER,
    programs: ["phpunit", "pest"],
    ecosystem: "php",
    switches: "--testdox --stop-on-failure --no-coverage",
    values: { "--filter --testsuite --group": TEST_FILTER },
  },
  {
    ...TOOL,
    programs: ["phpstan"],
    verbs: ["analyse", "analyze"],
    ecosystem: "php",
    switches: "--no-progress",
  },
  {
    ...TOOL,
    programs: ["dotnet"],
    verbs: ["build", "test"],
    switches: "--no-restore --no-build --nologo",
    values: { "--filter": /^\w[\w .~=!|&()]*$/, "-c --configuration -v --verbosity": WORD },
    // MSBuild reads an argument such as `/t:Publish` as an option.
    operands: "existing-paths",
  },
  {
    ...TEST_RUNNER,
    programs: ["mix"],
    verbs: ["test", "compile"],
    switches: "--trace --failed --warnings-as-errors",
  },
  { ...FIXER, programs: ["mix"], verbs: ["format"] },
  { programs: ["swift"], verbs: ["build", "test"], rule: "tasks", values: { "--filter": TEST_FILTER } },
  { ...TEST_RUNNER, programs: ["flutter", "dart"], verbs: ["test"], values: { "--name": TEST_FILTER } },
  { ...TOOL, programs: ["flutter", "dart"], verbs: ["analyze"] },
  { ...FIXER, programs: ["dart"], verbs: ["format"] },
  { programs: ["zig"], verbs: ["build test", "build"], rule: "tasks" },
  {
    ...TOOL,
    programs: ["cmake"],
    verbs: ["--build"],
    withoutOption: "--",
    operands: "existing-paths",
    values: { "-j --parallel": NUMBER, "--config": WORD },
  },
  {
    programs: ["ctest"],
    rule: "tasks",
    switches: "-V --verbose --output-on-failure",
    values: { "-R -E": TEST_FILTER, "-j": NUMBER, "--test-dir": "path" },
  },
];

export const MKDIR_FORMS: CommandForm[] = [{ switches: "-p -v --parents", operands: "paths" }];
export const TOUCH_FORMS: CommandForm[] = [{ operands: "paths" }];

export const DOCKER_FORMS: CommandForm[] = [
  {
    verbs: ["ps", "images", "compose ps"],
    switches: "-a -q --all --quiet",
    values: { "--filter": /^\w+=[\w.:/-]+$/ },
  },
];
