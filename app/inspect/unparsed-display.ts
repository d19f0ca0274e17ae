import type { DisplayText } from "../display/display-text.ts";
import { isPlainAscii } from "../display/escapes.ts";
import { sanitizeText } from "../display/sanitize.ts";
import { mayHaveMasks } from "../display/secrets/masks.ts";
import { type Input, toSource } from "../display/source.ts";
import { mayHaveSecretArgument } from "../programs/secret-arguments.ts";

/** Returns what `redactApprovalDisplay` would, or undefined if that needs the bash parser, which is slow to load. */
export function redactWithoutParser(input: Input): DisplayText | undefined {
  const { text } = toSource(input);
  return isPlainAscii(text) && !mayHaveMasks(text, mayHaveSecretArgument) ? sanitizeText(text) : undefined;
}
