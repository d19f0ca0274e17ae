// What is known of the specs without building them. The build replaces this module with its values.
import { SPEC_GROUPS } from "./spec-groups.ts";

const groups = SPEC_GROUPS.map((listSpecs) => listSpecs());

/** The program names of each of `SPEC_GROUPS`. */
export const GROUP_NAMES: string[][] = groups.map((specs) => specs.flatMap(({ names }) => names));

/** Each alias, and the name that it stands for. */
export const ALIASES: [string, string][] = groups
  .flat()
  .flatMap(({ names, aliases = [] }) => aliases.map((alias): [string, string] => [alias, names[0]!]));
