// Codex reports a patch that is sent through its shell tool twice: as the command, and then as the patch.
import { hash } from "node:crypto";
import { BoundedMap } from "../../text/bounded-map.ts";

const MAX_CALL_COUNT = 1024;

/** The first line of a command that only applies a patch, with any `cd` before it. */
const FIRST_LINE_PATTERN =
  /^(?:cd +(?:([\w./][\w./-]*)|'([^'-][^']*)'|"([^"$`\\-][^"$`\\]*)") *&& *)?apply_patch *<< *(['"]?)(\w+)\4 *$/;

/** Returns undefined unless `command` would do nothing but apply `patch` in `directory`, even if a shell ran it. */
export function parseShellPatch(command: string): { patch: string; directory: string } | undefined {
  if (!command.includes("apply_patch")) return undefined;
  const [firstLine = "", ...lines] = command.replace(/^[ \n]*/, "").split("\n");
  const match = FIRST_LINE_PATTERN.exec(firstLine);
  if (!match) return undefined;
  const [, bareDirectory, singleQuotedDirectory, doubleQuotedDirectory, quote, delimiter] = match;
  const endIndex = lines.indexOf(delimiter!);
  if (endIndex < 0 || lines.slice(endIndex + 1).some((line) => line !== "")) return undefined;
  const patch = lines.slice(0, endIndex).join("\n");
  if (!quote && /[$`\\]/.test(patch)) return undefined;
  return { patch, directory: bareDirectory ?? singleQuotedDirectory ?? doubleQuotedDirectory ?? "." };
}

/** The patches that were screened in their first report, so that the second needs no screening. */
export class ScreenedPatches {
  readonly #keys = new BoundedMap<string, true>(MAX_CALL_COUNT);

  /** `identity` holds the call's id and its resolved changes. */
  add(identity: unknown): void {
    this.#keys.set(hash("sha256", JSON.stringify(identity)), true);
  }

  /** Removes the patch, and returns whether it had been added. */
  take(identity: unknown): boolean {
    return this.#keys.delete(hash("sha256", JSON.stringify(identity)));
  }
}
