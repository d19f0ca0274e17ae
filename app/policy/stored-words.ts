// Decides which words a pattern may store: none that may be a secret or free text, or that leaves the project.
import { pathExists } from "./project-paths.ts";
import { type ResolvedCommand, resolveSafePath } from "./resolved-commands.ts";

const OPTION_NAME_PATTERN =
  /^(?:--[a-z][a-zA-Z\d-]{0,39}|--|-[a-zA-Z]{1,4}|-[a-z][a-z-]{0,19}|-[a-zA-Z]?\d{1,3})$/;
const PLAIN_WORD_PATTERN = /^(?!.*:\/)[\w./][\w./:,~^+-]{0,199}$/;
/** Shorter runs are common in names such as `v2`, `Test1` and `sha256`. */
const ALPHANUMERIC_RUN = /[a-z\d]{8,}/gi;
const SECRET_OPTION_PATTERN =
  /pass|pw|secret|token|key|auth|cred|pin|otp|code|cookie|session|header|^-[aHkKpPstuw]$/i;
export const SECRET_WORD_PATTERN = /pass|secret|token|cred|login|auth|unlock|vault|key|otp|cookie/i;

export function isStorableOptionName(name: string): boolean {
  // `-pVALUE` is a common way to give a password.
  return OPTION_NAME_PATTERN.test(name) && !/^-p[a-z-]{4}/.test(name);
}

/** `precedingWords` are those that may say that `word` is a secret, as in `login` and `set token`. */
export function isStorableOperand(word: string, precedingWords: string[], command: ResolvedCommand): boolean {
  if (!PLAIN_WORD_PATTERN.test(word)) return false;
  // Each piece may be a path, as in `HEAD:.env` and `a,../b`.
  const paths = new Set([word, ...word.split(/[:,]/).filter(Boolean)]);
  if (![...paths].every((path) => resolveSafePath(command, path, "write") !== undefined)) return false;
  if (pathExists(word, command)) return true;
  if (word !== "status" && precedingWords.some((other) => SECRET_WORD_PATTERN.test(other))) return false;
  return !(word.match(ALPHANUMERIC_RUN) ?? []).some(mayBeRandom);
}

export function isStorableOptionValue(name: string, value: string, command: ResolvedCommand): boolean {
  if (!isStorableOperand(value, [], command)) return false;
  return pathExists(value, command) || !SECRET_OPTION_PATTERN.test(name);
}

/** An abbreviated commit hash does not count. */
function mayBeRandom(run: string): boolean {
  return run.length > 32 || (/\d/.test(run) && /[a-z]/i.test(run) && !/^[\da-f]{8,12}$/.test(run));
}
