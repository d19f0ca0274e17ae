import { execFile } from "node:child_process";
import { access, constants } from "node:fs/promises";
import { delimiter, isAbsolute, join } from "node:path";

/** The only programs that the app starts in order to find or show a terminal. */
export type TerminalProgram = "ss" | "tmux" | "xdotool";

const TIMEOUT_MS = 2000;

/** Skips the relative entries of `PATH`, which would resolve against the working directory. */
async function resolveProgram(program: TerminalProgram): Promise<string | undefined> {
  for (const directory of (process.env.PATH ?? "").split(delimiter).filter(isAbsolute)) {
    const path = join(directory, program);
    const isExecutable = await access(path, constants.X_OK).then(
      () => true,
      () => false,
    );
    if (isExecutable) return path;
  }
  return undefined;
}

/** Runs `program` without a shell. Returns its output lines, or undefined if it is missing, fails or times out. */
export async function runProgram(program: TerminalProgram, args: string[]): Promise<string[] | undefined> {
  const path = await resolveProgram(program);
  if (!path) return undefined;
  const { DISPLAY, XAUTHORITY, HOME } = process.env;
  const env = { DISPLAY, XAUTHORITY, HOME };
  return new Promise((resolve) => {
    execFile(path, args, { cwd: "/", env, timeout: TIMEOUT_MS, killSignal: "SIGKILL" }, (error, stdout) =>
      resolve(error ? undefined : stdout.split("\n").filter(Boolean)),
    );
  });
}
