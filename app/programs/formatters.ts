// The programs that rewrite source files in place, or only check them.
import type { Condition, OptionNames } from "./program-spec.ts";

export interface Formatter {
  names: readonly string[];
  /** It rewrites files if one of these holds. `verbs` are not paths. */
  rewrites: readonly Condition[];
  /** Globs for the files that it takes from a directory. By default it may take any. */
  fileNames?: readonly string[];
  /** Options whose value it does not rewrite. */
  valueOptions?: OptionNames;
  /** Without a path, it formats the whole project, wherever it is started. */
  findsProjectRoot?: true;
}

const CHECKS = ["--check", "--diff", "--check-only", "--dry-run"];
const CONFIG_OPTIONS = ["-c", "--config", "--ignore-path", "--exclude", "--extend-exclude"];
const PYTHON_FILES = ["*.py", "*.pyi", "*.ipynb"];
const GO_FILES = ["*.go"];
const IN_PLACE: Condition[] = [{ withOption: ["-i", "--in-place"] }];

const FORMATTERS: Formatter[] = [
  {
    names: ["prettier"],
    rewrites: [{ withOption: ["-w", "--write"] }],
    valueOptions: ["--config", "--ignore-path", "--log-level", "--parser", "--plugin", "--tab-width"],
  },
  {
    names: ["eslint", "oxlint", "stylelint", "markdownlint", "markdownlint-cli2", "standard", "xo"],
    rewrites: [{ withOption: ["--fix"] }],
    valueOptions: [...CONFIG_OPTIONS, "--ext", "--max-warnings", "--format", "-f", "--ignore-pattern"],
  },
  {
    names: ["biome"],
    rewrites: [
      { verbs: ["check", "lint", "format"], withOption: ["--write", "--fix", "--apply", "--apply-unsafe"] },
    ],
  },
  { names: ["oxfmt"], rewrites: [{ withoutOption: [...CHECKS, "--list-different"] }] },
  {
    names: ["dprint", "deno", "taplo", "zig"],
    rewrites: [{ verbs: ["fmt", "format"], withoutOption: CHECKS }],
  },
  {
    names: ["black", "isort"],
    rewrites: [{ withoutOption: [...CHECKS, "-c"] }],
    fileNames: PYTHON_FILES,
    valueOptions: ["--config", "--exclude", "--extend-exclude", "--skip", "--profile", "-l", "--line-length"],
  },
  {
    names: ["ruff"],
    rewrites: [
      { verbs: ["format"], withoutOption: CHECKS },
      { verbs: ["check"], withOption: ["--fix", "--fix-only", "--add-noqa"], withoutOption: ["--diff"] },
      { withOption: ["--fix"], withoutOption: ["--diff"] },
    ],
    fileNames: PYTHON_FILES,
    valueOptions: [...CONFIG_OPTIONS, "--select", "--ignore", "--extend-select", "--line-length"],
  },
  { names: ["autopep8", "yapf", "autoflake"], rewrites: IN_PLACE, fileNames: PYTHON_FILES },
  { names: ["clang-format", "swift-format"], rewrites: IN_PLACE },
  { names: ["gofmt", "goimports", "gofumpt"], rewrites: [{ withOption: ["-w"] }], fileNames: GO_FILES },
  { names: ["go"], rewrites: [{ verbs: ["fmt", "fix"] }], fileNames: GO_FILES },
  {
    names: ["golangci-lint"],
    rewrites: [{ verbs: ["fmt"] }, { verbs: ["run"], withOption: ["--fix"] }],
    fileNames: GO_FILES,
  },
  { names: ["shfmt"], rewrites: [{ withOption: ["-w", "--write"] }], valueOptions: ["-i"] },
  {
    names: ["rustfmt"],
    rewrites: [{ withoutOption: CHECKS }],
    fileNames: ["*.rs"],
    valueOptions: ["--edition"],
  },
  {
    names: ["cargo"],
    rewrites: [
      { verbs: ["fmt", "fix"], test: ({ args }) => !args.includes("--check") },
      { verbs: ["clippy"], withOption: ["--fix"] },
    ],
    fileNames: ["*.rs"],
    findsProjectRoot: true,
  },
  {
    names: ["rubocop", "standardrb"],
    rewrites: [
      { withOption: ["-a", "-A", "-x", "--autocorrect", "--autocorrect-all", "--auto-correct", "--fix"] },
    ],
    valueOptions: [...CONFIG_OPTIONS, "--only", "--except"],
  },
  {
    names: ["sqlfluff"],
    rewrites: [{ verbs: ["fix", "format"] }],
    fileNames: ["*.sql"],
    valueOptions: ["--dialect", "-d", "--config"],
  },
  {
    names: ["terraform", "tofu"],
    rewrites: [
      { verbs: ["fmt"], test: ({ args }) => !args.some((text) => /^--?(?:check|write=false)/.test(text)) },
    ],
    fileNames: ["*.tf", "*.tfvars", "*.hcl"],
  },
  {
    names: ["dart", "mix", "dotnet"],
    rewrites: [{ verbs: ["format"], withoutOption: ["--check-formatted", "--verify-no-changes"] }],
  },
  {
    names: ["swiftformat", "stylua", "pint"],
    rewrites: [{ withoutOption: [...CHECKS, "--lint", "--test"] }],
  },
  { names: ["php-cs-fixer"], rewrites: [{ verbs: ["fix"], withoutOption: CHECKS }], fileNames: ["*.php"] },
];

/** They check or test the files that they are given, unless `findFormatter` says that they rewrite them. */
const CHECKER_PATTERN =
  /^(?:prettier|(?:es|ox|style|py|yaml|markdown)lint|biome|oxfmt|black|isort|ruff|flake8|mypy|pyright|tsc|gofmt|goimports|gofumpt|rustfmt|shfmt|shellcheck|rubocop|sqlfluff|clang-format|pytest|jest|vitest|mocha|rspec)$/;

export function findFormatter(name: string): Formatter | undefined {
  return FORMATTERS.find(({ names }) => names.includes(name));
}

export function isChecker(name: string): boolean {
  return CHECKER_PATTERN.test(name);
}
