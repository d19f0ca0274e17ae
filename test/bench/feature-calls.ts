import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../e2e/harness.ts";
import { generateCommandText } from "./texts.mjs";

const generateLines = (count: number, formatLine: (index: number) => string) =>
  Array.from({ length: count }, (_, index) => formatLine(index)).join("\n");

/** Returns the first `lineCount` lines of the project's own files in `directory`. */
function readProjectLines(directory: string, extension: string, lineCount: number) {
  const lines = readdirSync(join(ROOT, directory), { recursive: true, encoding: "utf8" })
    .filter((name) => name.endsWith(extension))
    .flatMap((name) => readFileSync(join(ROOT, directory, name), "utf8").split("\n"));
  return generateLines(lineCount, (index) => lines[index % lines.length]);
}

const generateScript = (kind: string, lineCount: number) =>
  generateLines(lineCount, (index) => generateCommandText(kind, 31, index));
const createShellCall = (command: string, files = {}) => ({
  tool_name: "Bash",
  tool_input: { command },
  files,
});

/** For each feature, a Claude Code tool call of about `lineCount` lines, and the project files that it needs. */
export const FEATURE_CALLS: Record<string, (lineCount: number) => { tool_name; tool_input; files }> = {
  "Shell with secrets": (lineCount) => createShellCall(generateScript("dense", lineCount)),
  "Inline Python": (lineCount) =>
    createShellCall(
      `python3 - <<'END'\nimport json\n${generateLines(lineCount, (index) => `total${index} = sum(json.load(open("d${index}.json")))`)}\nEND`,
    ),
  "Inline SQL": (lineCount) =>
    createShellCall(
      `psql <<'END'\n${generateLines(lineCount, (index) => `UPDATE items SET price = ${index} WHERE id = ${index};`)}\nEND`,
    ),
  "A followed script": (lineCount) =>
    createShellCall("bash release.sh", { "release.sh": generateScript("ordinary", lineCount) }),
  "A Makefile": (lineCount) =>
    createShellCall("make step0", {
      Makefile: generateLines(lineCount / 2, (index) => `step${index}:\n\t$(CC) -c part${index}.c`),
    }),
  "A deletion": (lineCount) =>
    createShellCall(
      "rm -rf drafts",
      Object.fromEntries(Array.from({ length: lineCount }, (_, index) => [`drafts/${index}.txt`, "draft"])),
    ),
  "An overwritten file": (lineCount) => {
    const source = readProjectLines("main", ".ts", lineCount);
    const tool_input = { file_path: "source.ts", content: source.replaceAll("import ", "export ") };
    return { tool_name: "Write", tool_input, files: { "source.ts": source } };
  },
  "A plan": (lineCount) => ({
    tool_name: "ExitPlanMode",
    tool_input: { plan: readProjectLines("docs", ".md", lineCount) },
    files: {},
  }),
};
