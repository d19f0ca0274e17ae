import { getBaseName } from "../text/paths.ts";
import type { ProgramSpec } from "./program-spec.ts";
import type { CommandForm } from "./rule-spec.ts";
import { SPEC_GROUPS } from "./spec-groups.ts";
import { ALIASES, GROUP_NAMES } from "./spec-index.ts";

/** A version or variant after a program's name, as in `python3.12` and `mkfs.ext4`. */
const NAME_SUFFIX = /[\d.]+$|\..*$/;

const MAX_SUFFIXED_NAME_LENGTH = 64;

const specsByName = new Map<string, ProgramSpec>();
const namesByAlias = new Map(ALIASES);
const groupIndexesByName = new Map<string, number>();
GROUP_NAMES.forEach((names, index) => names.forEach((name) => groupIndexesByName.set(name, index)));

/** Returns the spec that lists exactly `name`. Pass the result of `normalizeProgramName` for a lenient lookup. */
export function findProgramSpec(name: string): ProgramSpec | undefined {
  const groupIndex = groupIndexesByName.get(name);
  if (groupIndex === undefined) return undefined;
  if (!specsByName.has(name))
    for (const spec of SPEC_GROUPS[groupIndex]!())
      for (const specName of spec.names) specsByName.set(specName, spec);
  return specsByName.get(name);
}

export function listForms(program: string): CommandForm[] {
  const forms = findProgramSpec(program)?.rules?.forms ?? [];
  return forms.filter(({ programs }) => programs?.includes(program) ?? true);
}

/**
 * Returns the name under which the specs know a program: `/bin/RM` is `rm`, and `python3.12` is `python`.
 * It favors a match, since some file systems ignore case and some readers drop NUL and CR.
 */
export function normalizeProgramName(written: string): string {
  const name = /^[a-z]+$/.test(written)
    ? written
    : getBaseName(written)
        .toLowerCase()
        .replaceAll(/[\p{Cc}\p{Cf}]/gu, "")
        .replace(/\.exe$/, "");
  if (groupIndexesByName.has(name)) return name;
  const stem = name.length <= MAX_SUFFIXED_NAME_LENGTH ? name.replace(NAME_SUFFIX, "") : name;
  return namesByAlias.get(name) ?? (findProgramSpec(stem)?.acceptsNameSuffix ? stem : name);
}
