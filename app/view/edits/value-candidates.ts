// Classifies one line of a replacement by its own text, since the rest of its line is in the file.
import { isUnusual } from "../../display/secrets/storage-values.ts";
import { isGenerated, isNonSecret } from "../../display/secrets/value-shapes.ts";
import { isTechnicalTerm } from "../../text/technical-terms.ts";

/**
 * How much a line resembles a secret's value. `password`: by its characters. `word`: a plain word or a passphrase that
 * is long enough for one. `name`: an identifier or another phrase of that length. `text`: any other text that is not code. `none`: code, a version, a path or a keyword.
 */
export type ValueClass = "password" | "word" | "name" | "text" | "none";

/** An assignment, a call, a tag, a comment or a spaced operator. Such a line is more than one value. */
const STATEMENT =
  /^\s*[\w.$"'[\]-]+(?: ?:| [-+*|:]?=) |^\s*[A-Z][A-Z\d_]*=[^=]|[a-z_]\(.*\)[;:,]?$|^\s*<\/?[a-z].*>$|^\s*(?:#+|\/\/) | (?:[-+*<>]|[=!<>]?==?|&&|\|\||=>) |^\s*(?:import|from|return|export|const|let|def|class|function)\s/;
/** A version or range, with or without the name of a package or image. */
const VERSION =
  /^(?:[@a-z][\w./-]*(?:[@:]|[=>~]=))?(?:[~^v]|[<>=~]=?)?\d{1,4}(?:\.(?:\d{1,4}|[x*])){1,3}(?:[-+][a-z]+[.\d]*)*$|^(?:[~^v]|[a-z][\w./-]*@v)\d{1,2}$/;
/** A colour, a date, an email address, a scoped package, a glob or a CSS declaration. */
const NOTATION =
  /^(?:#(?:[\da-f]{6}|[\da-f]{8}|[\dA-F]{6})|20\d\d-\d\d-\d\d|[a-z][a-z.-]*@[a-z-]+\.[a-z.]{2,}|@[a-z][a-z-]*\/[a-z][\w./-]*|(?:[\w.*-]+\/)*\*\.[a-z]+|[a-z-]+:\d+(?:%|[a-z]{2,3});?)$/;
/** A member access, an index, a generic type or an increment. */
const EXPRESSION =
  /^[!&*$]?[a-z_]+(?:(?:\??\.|::|->)[a-z_]+|\[(?:\d{0,2}|[a-z_]+)\]|(?:<[a-z_,[\]<>]+>|\+\+)(?=[;,]?$))+[;,]?$/i;
/** The start of a line of code without spaces: an attribute, a keyword argument, a call, a tag, a decorator or a docstring. */
const CODE_FRAGMENT =
  /^[a-z_][\w-]*=(?:[{["']|[\w.]+[,)]$)|^[!{[(]?[a-z_][\w.[\]!?]*\((?:$|["'`[{]|\w+(?:=["']|\.[a-z_]))|^<\/?[a-z.]+$|^\{[a-z_.]+(?:\(.*\))?\}$|^@[a-z_.]+$|^"""|^[\])}]+[.;,]/i;
/** An identifier of several words that starts in lower case, or one after a sigil or unary operator. */
const IDENTIFIER = /^[!&*$@]?[a-z]+(?:[A-Z][a-z]+|_[a-z]+)+(?:_?[vV]?\d{1,2})?$|^[!&*][a-z]+$/;
const PASSPHRASE = /^[\p{L}\p{N}][\p{L}\p{N} !@#$%^&*_-]{5,79}$/u;
/** One word without the structure of an identifier, or three to six words in lower case. */
const PLAIN_WORDS = /^\p{L}\p{Ll}+$|^\p{Ll}{4,}(?:[ -]\p{Ll}{4,}){2,5}$/u;
const PASSWORD_HINT = /pass|secret|pwd|admin/i;
const SETTING_WORD =
  /^(?:production|development|staging|testing|localhost|warning|verbose|(?:en|dis)abled|always|latest|stable|default|master|public|private|strict)$/i;

/** Classifies `line`, which is display text without its diff sign. */
export function classifyValue(line: string): ValueClass {
  const readableText = line.replaceAll(/⟨secret[^⟨⟩]*⟩/g, "").slice(0, 500);
  if (!/[\p{L}\p{N}]/u.test(readableText) || /[=:] ?["']?⟨secret/.test(line)) return "none";
  const value = readableText.trim().replaceAll(/^["']|["'][,;]?$/g, "");
  const isStatement = STATEMENT.test(readableText);
  const wordClass = PLAIN_WORDS.test(value) ? "word" : "name";
  if (/\s/.test(value)) return isStatement ? "none" : PASSPHRASE.test(value) ? wordClass : "text";
  if (VERSION.test(value) || NOTATION.test(value) || isNonSecret(value)) return "none";
  if (isStatement || SETTING_WORD.test(value) || isTechnicalTerm(value)) return "text";
  if (isGenerated(value)) return "password";
  if (EXPRESSION.test(value) || CODE_FRAGMENT.test(readableText.trim())) return "text";
  const isIdentifier = IDENTIFIER.test(value) && !PASSWORD_HINT.test(value);
  if (!isIdentifier && isUnusual(value)) return "password";
  return /^[\p{L}\p{N}_-]{6,}$/u.test(value) ? wordClass : "text";
}
