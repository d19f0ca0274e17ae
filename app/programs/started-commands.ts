import type { CommandSpec } from "./program-spec.ts";

/**
 * Whether `args` may make the program of `spec` start another. Unlike the risk analysis, this does not trust option
 * arity: any argument may be a subcommand or an option.
 */
export function mayStartCommand(spec: CommandSpec | undefined, args: string[]): boolean {
  if (!spec) return false;
  const { wraps } = spec;
  if (!wraps || wraps.keepsPatternRules)
    return args.some((word, index) =>
      mayStartCommand(
        spec.subcommands?.find(({ names }) => names.includes(word)),
        args.slice(index + 1),
      ),
    );
  if (wraps.operands !== "data" || wraps.startsShell) return true;
  return args.some((word) => wraps.scriptOptions!.some((option) => mayContainOption(word, option)));
}

/** A short option may be part of a cluster, and a long one abbreviated. */
export function mayContainOption(word: string, option: string): boolean {
  if (option === "--") return word === option;
  return option.length === 2
    ? /^-[^-]/.test(word) && word.includes(option.charAt(1))
    : /^--./.test(word) && option.startsWith(word.split("=")[0]!);
}
