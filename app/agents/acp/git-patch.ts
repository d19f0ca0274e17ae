// Reads the git patches of ACP v2 and of JetBrains AIR. Their headers hold absolute paths, in AIR as `a/PATH`.
import type { FileChange } from "../../protocol/request.ts";
import { isAbsolutePath } from "../tools/tool-call.ts";

export interface FilePatch {
  operation: "add" | "delete" | "modify" | "move";
  /** With forward slashes, like `oldPath`. */
  path: string;
  oldPath: string;
  hunkLines: string[];
}

/** Any other header, such as another file mode, has an effect that a `FileChange` cannot show. */
const HEADER_PATTERN =
  /^(?:(diff --git|---|\+\+\+|rename from|rename to) (.+?)\t?|(new file) mode 100644|(deleted file) mode \d+|similarity index \d+%|index [\da-f]+\.\.[\da-f]+(?: 100\d+)?)$/s;
const HUNK_HEADER_PATTERN = /^@@ -\d+(?:,(\d+))? \+\d+(?:,(\d+))? @@/;
const NO_NEWLINE_MARKER = "\\ No newline at end of file";
const NULL_PATH = "/dev/null";
const C_ESCAPES: Record<string, string> = { a: "\x07", b: "\b", t: "\t", n: "\n", v: "\v", f: "\f", r: "\r" };

/** Returns undefined unless every line of `text` is understood. */
export function parseGitPatch(text: string): FilePatch[] | undefined {
  const patches = text.split(/(?<=\n)(?=diff --git )/).map(parseFilePatch);
  return patches.every((patch) => patch !== undefined) ? patches : undefined;
}

/** `path` and `oldPath` are those of `patch`, as the agent's platform spells them. */
export function toFileChange({ operation, hunkLines }: FilePatch, path: string, oldPath: string): FileChange {
  if (operation === "delete") return { action: "delete", path };
  if (operation === "add") {
    const content = hunkLines
      .filter((line) => line.startsWith("+"))
      .map((line) => line.slice(1))
      .join("\n");
    const hasFinalNewline = hunkLines.at(-1)?.startsWith("+");
    return { action: "write", path, content: hasFinalNewline ? `${content}\n` : content };
  }
  const patch = { action: "patch", isUnified: true, lines: hunkLines.join("\n") } as const;
  return operation === "move" ? { ...patch, path: oldPath, movedTo: path } : { ...patch, path };
}

function parseFilePatch(text: string): FilePatch | undefined {
  const lines = text.replace(/\n$/, "").split("\n");
  const hunkIndex = lines.findIndex((line) => line.startsWith("@@"));
  const hunkLines = hunkIndex < 0 ? [] : lines.splice(hunkIndex);
  const headers = new Map<string | undefined, string | undefined>();
  for (const line of lines) {
    const match = HEADER_PATTERN.exec(line);
    const name = match?.[1] ?? match?.[3] ?? match?.[4];
    if (!match || (name && headers.has(name))) return undefined;
    headers.set(name, match[2]);
  }
  const readPath = (renameHeader: string, fileHeader: string): string | undefined => {
    const [renamed, name] = [headers.get(renameHeader), headers.get(fileHeader)];
    const path = name === undefined ? undefined : decodePath(name, /^[ab]\//);
    if (renamed === undefined) return path;
    return path === undefined || path === decodePath(renamed) ? decodePath(renamed) : "";
  };
  // An empty file is named only in the first line, twice.
  const names = headers.get("diff --git") ?? "";
  const emptyFilePath = decodePath(names.slice((names.length + 1) / 2), /^b\//);
  const oldPath = readPath("rename from", "---") ?? (headers.has("new file") ? NULL_PATH : emptyFilePath);
  const newPath = readPath("rename to", "+++") ?? (headers.has("deleted file") ? NULL_PATH : emptyFilePath);
  const operation =
    oldPath === NULL_PATH
      ? "add"
      : newPath === NULL_PATH
        ? "delete"
        : oldPath === newPath
          ? "modify"
          : "move";
  const isValid =
    oldPath !== "" &&
    newPath !== "" &&
    areHunksComplete(hunkLines) &&
    (operation !== "modify" || hunkLines.length > 0) &&
    (operation !== "add" || hunkLines.every((line) => /^[+@\\]/.test(line)));
  const path = operation === "delete" ? oldPath : newPath;
  return isValid ? { operation, path, oldPath: operation === "move" ? oldPath : path, hunkLines } : undefined;
}

/** Whether each hunk has exactly the lines that its header counts. A truncated patch does not. */
function areHunksComplete(lines: string[]): boolean {
  let [oldCount, newCount] = [0, 0];
  for (const line of lines) {
    if (line === NO_NEWLINE_MARKER) continue;
    if (oldCount === 0 && newCount === 0) {
      const header = HUNK_HEADER_PATTERN.exec(line);
      if (!header) return false;
      [oldCount, newCount] = [Number(header[1] ?? 1), Number(header[2] ?? 1)];
      continue;
    }
    const sign = line[0] ?? " ";
    if (sign !== "+") oldCount--;
    if (sign !== "-") newCount--;
    if (!"+- ".includes(sign) || oldCount < 0 || newCount < 0) return false;
  }
  return oldCount === 0 && newCount === 0;
}

/** Removes git's C-style quoting and `prefixPattern` from `name`, and restores the leading slash that AIR omits. */
function decodePath(name: string, prefixPattern = /^/): string {
  const unquoted = /^".*"$/s.test(name) ? decodeEscapes(name.slice(1, -1)) : name;
  const path = unquoted.replace(prefixPattern, "");
  return path === "" || isAbsolutePath(path) ? path : `/${path}`;
}

/** An octal escape is one byte of UTF-8. */
function decodeEscapes(text: string): string {
  const bytes = Buffer.from(text)
    .toString("latin1")
    .replaceAll(/\\([0-7]{3}|.)/gs, (_escape, code: string) =>
      code.length === 3 ? String.fromCharCode(Number.parseInt(code, 8)) : (C_ESCAPES[code] ?? code),
    );
  return Buffer.from(bytes, "latin1").toString();
}
