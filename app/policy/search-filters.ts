import { RIPGREP_TYPE_GLOBS } from "../programs/specs/search.ts";
import type { DirectoryEntry } from "../workspace/disk.ts";
import { matchesGlob } from "./globs.ts";
import { includesOption, listOptionValues, type ReadOnlyInvocation } from "./read-only-invocation.ts";
import type { ResolvedCommand } from "./resolved-commands.ts";

/** The filters of a recursive search. They overapproximate the set of files that it reads. */
export interface SearchFilters {
  /** If not empty, only files whose names match one of these globs are read. */
  includeGlobs: string[];
  /** If set, a file that `includeGlobs` does not select is read only if its name matches one of these. */
  typeGlobs?: string[];
  /** Whether the entry at the real path `path` is certainly skipped. */
  isExcluded: (path: string, entry: DirectoryEntry) => boolean;
  followsLinks: boolean;
  skipsIgnored: boolean;
  skipsHidden: boolean;
  printsOnlyNames: boolean;
}

const NO_FILTERS: SearchFilters = {
  includeGlobs: [],
  isExcluded: () => false,
  followsLinks: true,
  skipsIgnored: false,
  skipsHidden: false,
  printsOnlyNames: false,
};

const NAME_OUTPUT_OPTIONS = ["-l", "-L", "--files-with-matches", "--files-without-match"];
/** In some version of grep or ripgrep, one of these may override `NAME_OUTPUT_OPTIONS`. */
const LINE_OUTPUT_OPTIONS = ["--json", "--vimgrep", "-o", "--only-matching", "--replace", "--passthru"];
/** A glob whose meaning is the same in every implementation. */
const NAME_GLOB = /^(?!.*\*\*)[\w.*@+-]+$/;

/** Returns undefined if `invocation` reads no file below a directory. */
export function getSearchFilters(
  invocation: ReadOnlyInvocation,
  command: ResolvedCommand,
): SearchFilters | undefined {
  const printsOnlyNames =
    includesOption(invocation, NAME_OUTPUT_OPTIONS) && !includesOption(invocation, LINE_OUTPUT_OPTIONS);
  switch (invocation.spec.traversal) {
    case "diff":
      return NO_FILTERS;
    case "grep":
      if (!includesOption(invocation, ["-r", "-R", "--recursive"])) return undefined;
      if (printsOnlyNames && !includesOption(invocation, ["-R"])) return undefined;
      return { ...getGrepFilters(invocation), printsOnlyNames };
    case "rg":
      return printsOnlyNames || includesOption(invocation, ["--files"])
        ? undefined
        : getRipgrepFilters(invocation, command);
    default:
      return undefined;
  }
}

/** Of `--include` and `--exclude`, the last that matches a file decides. */
function getGrepFilters(invocation: ReadOnlyInvocation): SearchFilters {
  const fileOptions = invocation.options.filter(({ name }) => name === "--include" || name === "--exclude");
  const excludedFiles = fileOptions
    .slice(fileOptions.findLastIndex(({ name }) => name === "--include") + 1)
    .map(({ value = "" }) => value);
  const excludedDirectories = listOptionValues(invocation, ["--exclude-dir"]);
  return {
    ...NO_FILTERS,
    // After a leading `--exclude`, GNU grep also reads the files that match no pattern.
    includeGlobs:
      fileOptions[0]?.name === "--exclude"
        ? []
        : listOptionValues(invocation, ["--include"]).flatMap(toNameGlobs),
    isExcluded: (_path, { name, kind }) =>
      (kind === "directory" ? excludedDirectories : excludedFiles).some(
        (glob) => NAME_GLOB.test(glob) && matchesGlob(glob, name),
      ),
    followsLinks: includesOption(invocation, ["-R"]),
  };
}

/** The last glob that matches decides, and every `--iglob` comes after every `--glob`. */
function getRipgrepFilters(invocation: ReadOnlyInvocation, command: ResolvedCommand): SearchFilters {
  const globs = [
    ...listOptionValues(invocation, ["-g", "--glob"]),
    ...listOptionValues(invocation, ["--iglob"]),
  ];
  const exclusions = globs
    .slice(globs.findLastIndex((glob) => !glob.startsWith("!")) + 1)
    .flatMap((glob) => expandBraces(glob.slice(1)))
    .map((glob) => compileExclusion(glob, invocation, command));
  const types = listOptionValues(invocation, ["-t", "--type"]);
  const hasKnownTypes = types.length > 0 && types.every((type) => Object.hasOwn(RIPGREP_TYPE_GLOBS, type));
  return {
    ...NO_FILTERS,
    includeGlobs: globs.filter((glob) => !glob.startsWith("!")).flatMap(toNameGlobs),
    typeGlobs: hasKnownTypes ? types.flatMap((type) => RIPGREP_TYPE_GLOBS[type]!.split(" ")) : undefined,
    isExcluded: (path, entry) => exclusions.some((matches) => matches(path, entry)),
    followsLinks: false,
    skipsIgnored:
      !includesOption(invocation, ["-u", "--no-ignore", "--no-ignore-vcs"]) &&
      command.workspace.disk.exists(`${command.workspace.root}/.git`),
    skipsHidden: !includesOption(invocation, ["-u", "--hidden", "-t", "--type"]),
  };
}

/** Supports `NAME`, `NAME/`, the contents of `NAME` at any depth, and those of `PATH` in the working directory. */
function compileExclusion(
  glob: string,
  { paths }: ReadOnlyInvocation,
  { cwd, workspace }: ResolvedCommand,
): SearchFilters["isExcluded"] {
  const [, anyDepth, pattern = "", suffix] = /^(\*\*\/)?(.*?)(\/\*\*|\/)?$/s.exec(glob)!;
  if (NAME_GLOB.test(pattern) && (anyDepth || suffix !== "/**"))
    return (_path, { name, kind }) => (!suffix || kind === "directory") && matchesGlob(pattern, name);
  // Ripgrep matches a path as its operand spells it, so that must be its real path below `cwd`.
  const hasPlainOperands = paths.every(
    (path) => path === "." || workspace.resolve(`${cwd}/${path}`) === `${cwd}/${path}`.replace(/\/$/, ""),
  );
  return (path, { kind }) =>
    hasPlainOperands &&
    /^[\w./@+-]+$/.test(pattern) &&
    (!suffix || kind === "directory") &&
    path === `${cwd}/${pattern}`;
}

/** Expands one pair of braces, as in `*.{js,ts}`. Any other glob is returned as it is. */
function expandBraces(glob: string): string[] {
  const [, prefix, alternatives, suffix] =
    /^([^{}[\\]*)\{([\w.-]+(?:,[\w.-]+)*)\}([^{}[\\]*)$/.exec(glob) ?? [];
  return alternatives?.split(",").map((alternative) => `${prefix}${alternative}${suffix}`) ?? [glob];
}

/** Returns base name globs that match a superset of the files that `glob` matches, with or without brace expansion. */
function toNameGlobs(glob: string): string[] {
  const getName = (text: string): string => text.slice(text.lastIndexOf("/") + 1);
  const names = expandBraces(glob).map((text) =>
    /^[\w.*?-]+$/.test(getName(text)) && !/[{[\\]/.test(text) ? getName(text) : "*",
  );
  return [...new Set([...names, getName(glob)])];
}
