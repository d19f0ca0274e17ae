/**
 * Programs that print their version without running anything that a project chooses. That excludes `yarn`, `pnpm`,
 * `cargo`, `rustc`, `go`, `mvn`, `gradle` and `bundle`, for which a project file can select the executable.
 */
const PROGRAMS_BY_ARGUMENT: Readonly<Record<string, string>> = {
  "--version":
    "awk bash bun clang cmake curl deno docker gcc gh git grep java jq make node npm perl php python python3 rg " +
    "ruby sed sqlite3 tar uv zsh",
  "-v": "bun node npm php ruby",
  "-V": "python python3 tmux",
  "-version": "java javac",
};

/** Whether the command only prints the version of a well-known program. */
export function isVersionQuery(program: string, [argument = "", ...extraArgs]: string[]): boolean {
  if (extraArgs.length > 0 || !Object.hasOwn(PROGRAMS_BY_ARGUMENT, argument)) return false;
  return PROGRAMS_BY_ARGUMENT[argument]!.split(" ").includes(program);
}
