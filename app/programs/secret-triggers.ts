import type { CommandSpec, ProgramSpec, SecretArgument } from "./program-spec.ts";
import { SPEC_GROUPS } from "./spec-groups.ts";

/**
 * For each program that has secret arguments, a pattern that every script with one matches. The build replaces this
 * module with its value, so that testing a script does not load the specs.
 */
export const SECRET_TRIGGERS: Record<string, string> = Object.fromEntries(
  SPEC_GROUPS.flatMap((listSpecs) => listSpecs()).flatMap((spec) => {
    const sources = listSecretArguments(spec).map((secret) => getTriggerSource(secret, spec));
    const names = sources.length > 0 ? [...spec.names, ...(spec.aliases ?? [])] : [];
    return names.map((name) => [name, sources.join("|")]);
  }),
);

function listSecretArguments({ secrets = [], subcommands = [] }: CommandSpec): SecretArgument[] {
  return [...secrets, ...subcommands.flatMap(listSecretArguments)];
}

/** Returns a pattern for the options that `secret` needs. Without any, the program's name is enough. */
function getTriggerSource({ options, withOption, trigger }: SecretArgument, { syntax }: ProgramSpec): string {
  if (trigger) return trigger.source;
  return (options ?? withOption ?? [""])
    .map((option) =>
      option.length === 2 && syntax !== "words" ? String.raw`\s-[a-zA-Z]{0,8}${option[1]}` : option,
    )
    .join("|");
}
