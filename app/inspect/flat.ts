import type { DisplayText } from "../display/display-text.ts";
import { buildPreview, type Markup, type Preview } from "../display/preview.ts";
import { redactText } from "../display/redact.ts";
import type { Input } from "../display/source.ts";
import { SHELL_FORMAT } from "../languages/bash/shell-format.ts";

export interface PreviewOptions {
  /** The maximum length of the result in UTF-16 units, markup included. The default is 200. */
  limit?: number;
  markup?: Markup;
}

const SHELL_CONTEXT = { format: SHELL_FORMAT };

/** Returns the flat display of a shell command, with secrets masked. */
export function redactApprovalDisplay(input: Input): DisplayText {
  return redactText(input, SHELL_CONTEXT);
}

/** Returns the masked display, truncated to `limit` and escaped for `markup`. */
export function previewForCard(
  input: Input,
  { limit = 200, markup = "plain" }: PreviewOptions = {},
): Preview {
  return buildPreview(redactApprovalDisplay(input), limit, markup);
}
