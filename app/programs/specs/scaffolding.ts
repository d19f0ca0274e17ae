import type { CommandText, ProgramSpec, RiskRule } from "../program-spec.ts";

const OVERWRITE_OPTION_PATTERN = /^--overwrite(?:-if-exists|=(?:true|yes|remove))?$/;
const FORCE_OPTION_PATTERN = /^(?:-f|--force)$/;
const GENERATOR_VERBS = ["new", "create", "init", "copy"];

/** For `npm create vite`. Without a template, `npm init --force` only accepts the defaults. */
export const CREATES_OVER_FILES: RiskRule = {
  finding: "overwrites-project",
  verbs: ["create *", "init *"],
  test: forcesOverwrite,
};

/** For a program that has no spec: an initializer package, or a generator verb with `--overwrite`. */
export const GENERATES_OVER_FILES: RiskRule = {
  finding: "overwrites-project",
  test: (command) =>
    /^create(?:-|$)/.test(command.name)
      ? forcesOverwrite(command)
      : GENERATOR_VERBS.includes(command.operands[0] ?? "") &&
        command.args.some((argument) => OVERWRITE_OPTION_PATTERN.test(argument)),
};

export const GENERATOR_FORCES_OVERWRITE: RiskRule = {
  finding: "overwrites-project",
  verbs: GENERATOR_VERBS,
  test: forcesOverwrite,
};

export const listScaffoldingPrograms = (): ProgramSpec[] => [
  {
    names: ["degit", "tiged", "giget", "cookiecutter", "express-generator", "yo"],
    risks: [{ finding: "overwrites-project", test: forcesOverwrite }],
    examples: { "degit acme/template . --force": "delete-recursive", "degit acme/template shop": "none" },
  },
  {
    names: ["ng", "angular", "vue", "nuxi", "nuxt", "laravel", "copier", "hugo"],
    risks: [GENERATOR_FORCES_OVERWRITE],
    examples: { "nuxi init . --force": "delete-recursive", "ng update --force": "none" },
  },
];

function forcesOverwrite({ args }: CommandText): boolean {
  return args.some(
    (argument, index) =>
      FORCE_OPTION_PATTERN.test(argument) ||
      argument === "--force-clean" ||
      (OVERWRITE_OPTION_PATTERN.test(argument) && !["ignore", "no", "false"].includes(args[index + 1] ?? "")),
  );
}
