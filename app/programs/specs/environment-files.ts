import { DESTRUCTIVE_VERB } from "../destructive-verbs.ts";
import type { CommandSpec, Effect, ProgramSpec } from "../program-spec.ts";

/** Returns the subcommand `name`, which replaces the file that `target` selects with downloaded variables. */
export function createEnvironmentDownload(
  name: string,
  target: Omit<Effect, "access">,
  valueOptions?: string[],
): CommandSpec {
  return {
    names: [name],
    valueOptions,
    effects: [{ access: "write", ...target }],
    behaviors: { "replaces-content": true },
  };
}

/** Programs that are known only for overwriting an environment file. */
export const listEnvironmentFileWriters = (): ProgramSpec[] => [
  {
    names: ["dotenv-vault"],
    subcommands: [
      createEnvironmentDownload("pull", { operands: "after-first", defaultPath: ".env" }, [
        "-m",
        "--dotenvMe",
      ]),
    ],
    examples: { "dotenv-vault pull": "credentials", "dotenv-vault status": "none" },
  },
  {
    names: ["eas", "eas-cli"],
    subcommands: [createEnvironmentDownload("env:pull", { options: ["--path"], defaultPath: ".env.local" })],
    risks: [DESTRUCTIVE_VERB],
    examples: { "eas env:pull --environment development": "credentials", "eas build": "none" },
  },
];
