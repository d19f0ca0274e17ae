import { getFileLanguage, normalizeLanguage } from "../../text/language-names.ts";
import { findProgramSpec, normalizeProgramName } from "../../programs/registry.ts";
import { type CallArgument, type CallContext, type Definition, toShellValue } from "./definition.ts";
import { MAX_SCRIPT_BYTES } from "./script-files.ts";

/** Where the system keeps its programs, and where a package manager links those of a project's dependencies. */
const INSTALLED_PROGRAM =
  /^\/(?:usr|s?bin|snap|nix|opt\/homebrew|System|Applications)\/|\/node_modules\/\.bin\/[^/]+$/;
const IMPLICIT_SUFFIXES: Record<string, string[]> = {
  javascript: [".js", "/index.js"],
  typescript: [".ts", ".js", "/index.ts", "/index.js"],
  python: ["/__main__.py"],
};

export interface FileLaunch {
  path: string;
  /** The language of the interpreter that is given the file. Without it, the file is executed directly. */
  language?: string;
  args: CallArgument[];
  /** Nothing is reported if the file is missing, since the name may be that of an installed module or program. */
  isOptional?: boolean;
  /** Its name has a spec, as `venv/bin/python` has, so a compiled program is what the user expects. */
  isKnownProgram?: boolean;
}

/** Returns the definition of the file that `launch` runs, or reports why there is none. */
export function resolveScriptFile(launch: FileLaunch, context: CallContext): Definition[] {
  const { files, cwd, variables, report } = context;
  const isDirect = launch.language === undefined;
  const path = findEntryPoint(launch, context);
  const name = files.getDisplayPath(path);
  const content = files.read(path, MAX_SCRIPT_BYTES);
  const isInstalled =
    isDirect &&
    INSTALLED_PROGRAM.test(
      launch.path.includes("/node_modules/.bin/") && !launch.path.includes("..") ? launch.path : name,
    );
  if (content.problem) {
    if (isInstalled && content.problem !== "script-rewritten") return [];
    if (content.problem === "script-missing" && launch.isOptional) return [];
    const mayBeBinary = isDirect && content.problem === "script-too-large" && !getFileLanguage(path);
    if (mayBeBinary && launch.isKnownProgram) return [];
    report(mayBeBinary ? "script-possibly-binary" : content.problem, name);
    return [];
  }
  const { text, isNewContent } = content;
  if (isInstalled && !isNewContent) return [];
  // Shells refuse a file with a NUL in its first line.
  if (isDirect && /^(?!#!)[^\n]*\0/.test(text)) {
    if (!launch.isKnownProgram) report("script-binary", name);
    return [];
  }
  const language = selectLanguage(launch.language, path, text);
  const shellState = { programPath: path, sourcePath: path, args: launch.args.map(toShellValue), variables };
  return [{ kind: "file", name, path, cwd, steps: [{ text, language, line: 1 }], shellState, isNewContent }];
}

function findEntryPoint({ path, language = "" }: FileLaunch, { files, cwd }: CallContext): string {
  const realPath = files.resolvePath(cwd, path);
  if (files.exists(realPath) && !files.isDirectory(realPath)) return realPath;
  const suffixes = Object.hasOwn(IMPLICIT_SUFFIXES, language) ? IMPLICIT_SUFFIXES[language]! : [];
  return suffixes.map((suffix) => realPath + suffix).find((candidate) => files.exists(candidate)) ?? realPath;
}

function selectLanguage(interpreterLanguage: string | undefined, path: string, text: string): string {
  const fileLanguage = getFileLanguage(path);
  const isWindowsScript = fileLanguage === "powershell" || fileLanguage === "cmd";
  const language =
    interpreterLanguage ?? getShebangLanguage(text) ?? (isWindowsScript ? fileLanguage : "bash");
  // A JavaScript runtime may accept both languages, and Bun runs shell scripts too.
  const isRuntime = language === "javascript" || language === "typescript";
  return isRuntime && fileLanguage && ["javascript", "typescript", "bash"].includes(fileLanguage)
    ? fileLanguage
    : language;
}

/** Returns the language that the program `name` interprets. */
export function getInterpreterLanguage(name: string): string {
  const program = normalizeProgramName(name);
  return findProgramSpec(program)?.interpreter?.language === "shell" ? "bash" : normalizeLanguage(program);
}

/** Returns the language that the first line of `text` selects. Wrappers such as `env -S` and `npx` are skipped. */
export function getShebangLanguage(text: string): string | undefined {
  const words = /^\ufeff?#!(.{1,256})/.exec(text)?.[1]!.trim().split(/\s+/);
  if (!words) return undefined;
  const candidates = words.filter(
    (word) => !/^-|=/.test(word) && !findProgramSpec(normalizeProgramName(word))?.wraps,
  );
  const interpreter =
    candidates.find((word) => findProgramSpec(normalizeProgramName(word))?.interpreter) ??
    candidates[0] ??
    "sh";
  return interpreter === "uv" ? "python" : getInterpreterLanguage(interpreter);
}
