// Finds the data in a script that edits text, such as the pattern and the replacement of sed's `s` command.
import { classifySecretName } from "../../text/secret-names.ts";
import type { Span } from "../../text/span.ts";
import type { Candidate } from "./candidate.ts";
import { iterateNames } from "./named-values.ts";
import { isNonSecret, mayBePassword } from "./value-shapes.ts";

const PART = String.raw`((?:\\.|(?!\1)[^\\\n]){0,1000})`;
/** `s/pattern/replacement/` with any delimiter. Perl also has `s{pattern}{replacement}`. */
const SUBSTITUTION = new RegExp(
  String.raw`(?<![a-zA-Z\\])s(?:([^\w\s\\{(¤])${PART}\1${PART}\1|\{([^}\n]{0,1000})\}\s?\{([^}\n]{0,1000})\})`,
  "dg",
);
/** The text of sed's `a`, `i` and `c`, and of the lines that follow them. */
const INSERTED_TEXT =
  /(?:^|[;\n])\s{0,8}(?:\d{1,9}|\$|\/(?:\\.|[^\\/\n]){0,200}\/) ?[aic](?![a-z]{0,8}\()\\?\s*([^]+)|^[aic]\\\s*([^]+)/d;
/** A string, or a regular expression between slashes. */
const LITERAL =
  /"((?:\\.|[^"\\\n]){0,1000})"|'([^'\n]{0,1000})'|(?<![\w)\]])\/((?:\\.|[^\\/\n]){1,1000})\//dg;
/** What precedes the value in a part of a script: anchors, a key and its separator, or a back reference. */
const KEY_PREFIX =
  /^(?:\\n|[\^#(\\ ])*(?:(?:export +)?(?:[A-Z][A-Z\d_]*|[a-z][\w.-]*(?= [*=]|: |\\s))(?: \*|\\s\*| )?[=:](?: \*|\\s\*| )?\\?\)?|(?<=\\)\d|\$\{?\d\}?|&)?/;
const REGULAR_EXPRESSION_SYNTAX = /\[[^\]]{1,20}\]{1,2}|\\[a-zA-Z\d]|\{[\d,]{1,9}\}|%[sd]/g;
const CONSTANT_NAME = /^\W*[A-Z_]+(?:_[A-Z\d]+)*_*\W*$/;

/** Finds every value in a `script` that edits a credential file. */
export function findCredentialScriptValues(script: string): Candidate[] {
  const substitutions = Array.from(script.matchAll(SUBSTITUTION));
  let rest = script.replaceAll(SUBSTITUTION, ({ length }) => " ".repeat(length));
  const insertion = INSERTED_TEXT.exec(rest);
  if (insertion) rest = rest.slice(0, listGroups(insertion)[0]!.start);
  const parts = [
    ...substitutions.flatMap((match) => listGroups(match).slice(-2)),
    ...(insertion ? [{ start: rest.length, end: script.length }] : []),
    ...Array.from(rest.matchAll(LITERAL)).flatMap(listGroups),
  ];
  return parts.flatMap((part) => findValue(script, part, "value") ?? []);
}

/** Finds the replacements in a `script` that selects the text of a secret name, as `/password/s/old/new/` does. */
export function findReplacedSecrets(script: string): Candidate[] {
  let commandStart = 0;
  return Array.from(script.matchAll(SUBSTITUTION)).flatMap((match) => {
    const [pattern, replacement] = listGroups(match).slice(-2) as [Span, Span];
    const selector = script.slice(commandStart, pattern.end).replaceAll("__", " ");
    commandStart = replacement.end;
    if (!hasSecretName(selector)) return [];
    return [pattern, replacement].flatMap((part) => {
      const candidate = findValue(script, part, "secret");
      const value = candidate
        ? script.slice(candidate.start, candidate.end).replaceAll(/^["']|["']$/g, "")
        : "";
      const isValue = mayBePassword(value) && !hasSecretName(value) && !/[.\]][*+]|\\/.test(value);
      return isValue ? candidate! : [];
    });
  });
}

function hasSecretName(text: string): boolean {
  return [...iterateNames(text)].some(({ name }) => classifySecretName(name)?.storage === "any");
}

function listGroups({ indices }: RegExpExecArray): Span[] {
  return indices!.slice(1).flatMap((group) => (group ? { start: group[0], end: group[1] } : []));
}

/** Returns what follows the key in `part`, unless that is only syntax, a name or a path. */
function findValue(script: string, part: Span, label: string): Candidate | undefined {
  const start = part.start + KEY_PREFIX.exec(script.slice(part.start, part.end))![0].length;
  const value = script.slice(start, part.end);
  const hasData = /(?:[\p{L}\p{N}][^\p{L}\p{N}]{0,8}){4}/u.test(
    value.replaceAll(REGULAR_EXPRESSION_SYNTAX, ""),
  );
  const isName =
    start === part.start + /^\W*/.exec(script.slice(part.start, start))![0].length &&
    value.includes("_") &&
    CONSTANT_NAME.test(value);
  return hasData && !isName && !isNonSecret(value) ? { label, start, end: part.end } : undefined;
}
