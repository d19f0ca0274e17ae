import type { DecodedWord } from "../../text/masking-regions.ts";
import type { Candidate } from "./candidate.ts";
import { findCookies, findDisplayValues, toDisplayCandidate } from "./display-values.ts";
import { classifySecretName, NAME_HINT } from "../../text/secret-names.ts";
import { findProsePasswords } from "./prose-passwords.ts";
import { findCredentialFileValues, findOracleLogons } from "./storage-shapes.ts";
import { findStorageValues, toStorageCandidate } from "./storage-values.ts";
import { findUrlPasswords } from "./url-passwords.ts";
import { isGenerated } from "./value-shapes.ts";
import { stripHiddenCharacters, type VisibleText } from "./visible-text.ts";

/** `display` masks only literal data, since a mask could hide code. `storage` masks whatever may be a secret. */
export type RedactionLevel = "display" | "storage";

type Context = Omit<DecodedWord, "text" | "getSourceSpans">;

const HAS_HINT = new RegExp(NAME_HINT, "i");
/** Within one text, one of these stands between any name and its value. */
const HAS_SEPARATOR = /[\s=:>(,]/;
const MIN_KEY_AS_USER_LENGTH = 16;

/** Finds the secrets that a name, a declaration or a file's type identifies in one text or shell word. */
export function findValues(
  source: string,
  context: Context,
  level: RedactionLevel,
  stripped?: VisibleText,
): Candidate[] {
  const { name, declaredSecret, format } = context;
  const mayHaveSecret =
    declaredSecret || format.isCredentialFile || HAS_SEPARATOR.test(source) || (name && HAS_HINT.test(name));
  if (!mayHaveSecret) return [];
  const visible = stripped ?? stripHiddenCharacters(source);
  const { text } = visible;
  const candidates = [
    ...findWholeValue(text, context, level),
    ...(text.includes("@") && !(context.isPattern && level === "display")
      ? findUrlPasswords(text, level)
      : []),
    ...(level === "display" ? findDisplayValues(text, context) : findStorageValues(text, context)),
    ...(level === "storage" ? [...findProsePasswords(text), ...findOracleLogons(text)] : []),
    ...(level === "storage" && context.format.isCredentialFile ? findCredentialFileValues(text) : []),
  ];
  return candidates.map(visible.toSourceSpan);
}

function findWholeValue(text: string, context: Context, level: RedactionLevel): Candidate[] {
  const { name, declaredSecret, isDefault } = context;
  const whole = { start: 0, end: text.length };
  if (declaredSecret === "user-name")
    return text.length >= MIN_KEY_AS_USER_LENGTH && isGenerated(text) ? [{ label: "key", ...whole }] : [];
  if (declaredSecret === "cookie" || name?.toLowerCase() === "cookie")
    return level === "storage" && text.includes("=") ? [{ label: "cookie", ...whole }] : findCookies(text, 0);
  if (declaredSecret) return [{ label: declaredSecret, ...whole }];

  const secret = name !== undefined && HAS_HINT.test(name) ? classifySecretName(name.slice(-80)) : undefined;
  if (!secret) return [];
  if (level === "storage") return toList(toStorageCandidate(text, whole, secret));
  if (text.includes("\n") || (isDefault && !isGenerated(text))) return [];
  return toList(toDisplayCandidate(text, whole, secret));
}

function toList(candidate: Candidate | undefined): Candidate[] {
  return candidate ? [candidate] : [];
}
