import { fileURLToPath } from "node:url";
import * as z from "zod/mini";
import type { FileChange } from "../../protocol/request.ts";
import { hasErrorCode } from "../../text/errors.ts";
import { createCodeParser, createShellParser } from "../tools/commands.ts";
import { createEditParser, parseUnifiedDiff } from "../tools/edits.ts";
import type { ToolCallParser } from "../tools/tool-call.ts";

/** The result of a dry run of Pi's `edit` tool: the file that it chose, and its unified diff. */
export const editPreviewSchema = z.object({ path: z.string(), patch: z.string() });
type EditPreview = z.infer<typeof editPreviewSchema>;

/** Pi accepts a `file://` URL as a path. It fails on a malformed one, which is returned unchanged. */
function decodePath(path: string): string {
  try {
    return path.startsWith("file://") ? fileURLToPath(path) : path;
  } catch (error) {
    const isInvalidUrl =
      error instanceof URIError ||
      hasErrorCode(error, "ERR_INVALID_URL", "ERR_INVALID_FILE_URL_HOST", "ERR_INVALID_FILE_URL_PATH");
    if (!isInvalidUrl) throw error;
    return path;
  }
}

/** Pi converts every CR in an edit to a line break. */
function normalizeLineBreaks(text: string): string {
  return text.replaceAll(/\r\n?/g, "\n");
}

/** Strict, since an unknown key inside one edit could not be listed beside the diff. */
const editShape = {
  path: z.string(),
  edits: z.array(z.strictObject({ oldText: z.string(), newText: z.string() })),
};

/** The header names the path as the model spelled it, which `path` supersedes. */
function parsePreview({ path, patch }: EditPreview): FileChange {
  return parseUnifiedDiff(path, patch.slice(Math.max(0, patch.search(/^@@ /m))));
}

/** Pi matches edits loosely and all against the original file, so `preview`, if there is one, says what will change. */
export function createToolParsers(preview: EditPreview | undefined): Record<string, ToolCallParser> {
  return {
    bash: createShellParser({ bashOnWindows: true }),
    powershell: createCodeParser("command", "powershell"),
    write: createEditParser({ path: z.string(), content: z.string() }, ({ path, content }) => [
      { action: "write", path: decodePath(path), content },
    ]),
    edit: createEditParser(editShape, ({ path, edits }) =>
      preview
        ? [parsePreview(preview)]
        : edits.map(({ oldText, newText }) => ({
            action: "replace",
            path: decodePath(path),
            before: normalizeLineBreaks(oldText),
            after: normalizeLineBreaks(newText),
          })),
    ),
  };
}
