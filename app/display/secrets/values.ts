import type { DecodedWord } from "../../text/masking-regions.ts";
import type { Candidate } from "./candidate.ts";
import { findConnectionPasswords, findLiteralConnectionPasswords } from "./connection-strings.ts";
import { findDefaultValues } from "./default-values.ts";
import { findCredentialScriptValues, findReplacedSecrets } from "./edit-scripts.ts";
import { findCookies, findDisplayValues, toDisplayCandidate } from "./display-values.ts";
import { classifySecretName, NAME_HINT } from "../../text/secret-names.ts";
import { findProsePasswords } from "./prose-passwords.ts";
import { findCallPasswords, findCredentialFileValues, findOracleLogons } from "./storage-shapes.ts";
import { findStorageValues, toStorageCandidate } from "./storage-values.ts";
import { findUrlPasswords } from "./url-passwords.ts";
import { isGenerated, looksLikePassword, mayBePassword } from "./value-shapes.ts";
import { stripHiddenCharacters, type VisibleText } from "./visible-text.ts";

/** `display` masks only literal data, since a mask could hide code. `storage` masks whatever may be a secret. */
export type RedactionLevel = "display" | "storage";

type Context = Omit<DecodedWord, "text" | "getSourceSpans">;

const HAS_HINT = new RegExp(NAME_HINT, "i");
/** Within one text, one of these stands between any name and its value. */
const HAS_SEPARATOR = /[\s=:>(,]/;
const SHELL_SYNTAX = /[\s;&|<>()`]/;
const MIN_KEY_AS_USER_LENGTH = 16;

/** Finds the secrets that a name, a declaration or a file's type identifies in one text or shell word. */
export function findValues(
  source: string,
  context: Context,
  level: RedactionLevel,
  stripped?: VisibleText,
): Candidate[] {
  const { name, declaredSecret, credentialRole, isPattern, format } = context;
  const mayHaveSecret =
    declaredSecret ||
    credentialRole ||
    isPattern ||
    format.isCredentialFile ||
    HAS_SEPARATOR.test(source) ||
    (name && HAS_HINT.test(name));
  if (!mayHaveSecret) return [];
  const visible = stripped ?? stripHiddenCharacters(source);
  const { text } = visible;
  const candidates = [
    ...findWholeValue(text, context, level),
    ...(text.includes("@") && !(context.isPattern && level === "display")
      ? findUrlPasswords(text, level)
      : []),
    ...(level === "display" ? listDisplayCandidates(text, context) : listStorageCandidates(text, context)),
  ];
  const mayRun = ({ start, end }: Candidate): boolean => SHELL_SYNTAX.test(text.slice(start, end));
  return candidates
    .filter((candidate) => !(level === "display" && context.isInterpolated && mayRun(candidate)))
    .map(visible.toSourceSpan);
}

function listDisplayCandidates(text: string, context: Context): Candidate[] {
  return context.isPattern
    ? []
    : [...findDisplayValues(text, context), ...findLiteralConnectionPasswords(text, context.format)];
}

function listStorageCandidates(text: string, context: Context): Candidate[] {
  const { format, credentialRole, isPattern } = context;
  return [
    ...findStorageValues(text, context),
    ...findConnectionPasswords(text),
    ...findDefaultValues(text),
    ...findCallPasswords(text),
    ...findProsePasswords(text),
    ...findOracleLogons(text),
    ...(isPattern ? findReplacedSecrets(text) : []),
    ...(credentialRole === "script" ? findCredentialScriptValues(text) : []),
    ...(credentialRole === "content" || format.isCredentialFile ? findCredentialFileValues(text) : []),
  ];
}

function findWholeValue(text: string, context: Context, level: RedactionLevel): Candidate[] {
  const { name, declaredSecret, certainty = "certain" } = context;
  const whole = { start: 0, end: text.length };
  if (level === "display" && (certainty === "ambiguous" || certainty === "possible")) return [];
  if (declaredSecret === "user-name")
    return text.length >= MIN_KEY_AS_USER_LENGTH && isGenerated(text) ? [{ label: "key", ...whole }] : [];
  if (declaredSecret === "cookie" || name?.toLowerCase() === "cookie")
    return level === "storage" && text.includes("=") ? [{ label: "cookie", ...whole }] : findCookies(text, 0);
  if (declaredSecret) return [{ label: declaredSecret, ...whole }];

  const secret = name !== undefined && HAS_HINT.test(name) ? classifySecretName(name.slice(-80)) : undefined;
  if (!secret) return [];
  if (certainty === "possible" && (secret.storage !== "any" || !mayBePassword(text))) return [];
  if (level === "storage") return toList(toStorageCandidate(text, whole, secret));
  if (text.includes("\n") || (certainty === "likely" && !isGenerated(text) && !looksLikePassword(text)))
    return [];
  return toList(toDisplayCandidate(text, whole, secret));
}

function toList(candidate: Candidate | undefined): Candidate[] {
  return candidate ? [candidate] : [];
}
