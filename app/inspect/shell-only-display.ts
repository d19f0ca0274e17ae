import type { DisplayText } from "../display/display-text.ts";
import { redactText } from "../display/redact.ts";
import type { Input } from "../display/source.ts";
import { createShellFormat, parseMaskingRegions } from "../languages/bash/masking-regions.ts";

/** Returns what `redactApprovalDisplay` would, or undefined if that needs the readers of other languages. */
export function redactWithoutReaders(input: Input): DisplayText | undefined {
  let hasCode = false;
  const recordCode = (): void => void (hasCode = true);
  const text = redactText(input, {
    format: createShellFormat((script) => parseMaskingRegions(script, recordCode)),
  });
  return hasCode ? undefined : text;
}
