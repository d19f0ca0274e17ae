import { isShellLanguage } from "../languages/registry.ts";
import type { RawText, Subject } from "../protocol/request.ts";

/** Returns the subject for a caller's `text`, which is bash unless `language` names another language. */
export function createTextSubject(text: RawText, language: string | undefined): Subject {
  return isShellLanguage(language) ? { kind: "shell", text } : { kind: "code", text, language: language! };
}
