import { isTechnicalTerm } from "../../text/technical-terms.ts";
import type { Candidate } from "./candidate.ts";
import { isNonSecret } from "./value-shapes.ts";

const NOUN =
  /(?<![a-z\d])(?:pass(?:word|phrase|code|wd)|pwd?|pin|(?:api|access|secret)[ _]key|token|secret)\b/i;
/** What the password belongs to, as in `for the admin account`. */
const COMPLEMENT = / (?:for|of|on|in|at|to)(?: [^\s,;]{1,40}){1,4}?/;
const VERB =
  /(?: (?:is|was|will be|should be|has been)(?: now| still| (?:set|reset|changed|updated) to)?|'s| to| from):?/;
/** A value, which may be in quotes, parentheses or bold type. */
const VALUE = /(?<quote>["'`])(?<quoted>[^\n]{3,80}?)\k<quote>(?!\w)|(?:\*\*|[(“‘])?(?<bare>\S{4,128})/;
/** A noun, its link to a value, and the value. `to` may start a complement or end a verb, so both are tried. */
const STATEMENTS = [`${VERB.source}|`, COMPLEMENT.source + VERB.source].map(
  (link) => new RegExp(`(?<noun>${NOUN.source})(?<link>${link}) {1,3}(?:${VALUE.source})`, "dgi"),
);
/** The value before its noun, as in `use hunter2 as the password`. */
const INVERTED_STATEMENT =
  /(?<=^|\s)["'`]?(?<value>\S{4,128}?)["'`]? (?:as|is) (?:the|my|your|its) (?:\w{1,20} )?password(?! [a-z]+(?:er|ion|ing|hash)\b)\b/dgi;
/** The second value in `from hunter1 to hunter2`. */
const NEW_VALUE = /["'`]? to ["'`]?(\S{4,128})/dy;
/** The verbs after which `to` or `from` introduces a value, as opposed to a destination. */
const ASSIGNING_VERB = /\b(?:(?:re)?set|chang|updat|rotat|switch)\w{0,4} (?:\S{1,40} ){0,6}$/i;
/** The noun only qualifies the subject, as in `the type of the password`. */
const QUALIFIER_PREFIX = /\b(?:type|label|name|title|hint|placeholder|length|format) (?:of|for) (?:the )?$/i;
const ISSUE_REFERENCE = /^(?:(?:PR|GH|issue)?#\d+|[A-Z]{2,10}-\d+)$/;
const CLOSING_PUNCTUATION = /["'’”)*]{0,3}[.,;:?]?["'’”)*]{0,3}$/;
/** What a sentence says about a password, as opposed to the password itself. */
const PREDICATE =
  /(?:ed|ing|ly|[ai]ble|ive|ous|ful|less|al|ic|ary|ory|ent|ant|ate|ure|tion|own|en|where)$|^(?:(?:in|un)?(?:correct|valid|safe|set|sent|kept|read|clear)|wrong|right|empty|blank|short|shorter|longer|strong|stronger|weaker|simple|complex|unique|secret|random|stale|reset|there|plain(?:text)?|cleartext|default|okay|ready|known|found|built|enough|lower(?:case)?|upper(?:case)?|hashes|bcrypt|scrypt|ascii|unicode|bytes|string|false|absent|obsolete|opaque|bogus|yours|theirs|below|above|whatever|neither|either|weird|truthy|falsy|strict|mismatch|passphrase|password)$/;

/** Finds the values that a sentence states, as in `the password is hunter2`. */
export function findProsePasswords(text: string): Candidate[] {
  if (!NOUN.test(text)) return [];
  return [...STATEMENTS.flatMap((pattern) => findStatements(text, pattern)), ...findInvertedStatements(text)];
}

function findStatements(text: string, pattern: RegExp): Candidate[] {
  const candidates: Candidate[] = [];
  pattern.lastIndex = 0;
  for (let match; (match = pattern.exec(text));) {
    const { noun = "", link = "", quoted, bare = "" } = match.groups!;
    const [start] = match.indices!.groups![quoted ? "quoted" : "bare"]!;
    const value = quoted ?? bare.replace(CLOSING_PUNCTUATION, "");
    const end = start + value.length;
    const prefix = text.slice(Math.max(0, match.index - 80), match.index);
    const suffix = text.slice(end, end + 6);
    if (isSecretValue({ prefix, noun, link, value, isQuoted: quoted !== undefined, suffix })) {
      candidates.push({ label: isPasswordNoun(noun) ? "password" : "secret", start, end });
      if (/from$/i.test(link)) candidates.push(...findNewValue(text, end));
    }
    // The rejected word may be the next noun, as in `secret password is`.
    else pattern.lastIndex = match.index + noun.length;
  }
  return candidates;
}

/** A match of one of `STATEMENTS`, with the text before and after it. */
interface Statement {
  prefix: string;
  noun: string;
  link: string;
  value: string;
  isQuoted: boolean;
  suffix: string;
}

function isSecretValue({ prefix, noun, link, value, isQuoted, suffix }: Statement): boolean {
  const isStated = /(?:\b(?:is|was|be|been)|'s)\b/i.test(link);
  if (isNonSecret(value) || QUALIFIER_PREFIX.test(prefix)) return false;
  if (link !== "" && !isStated && !ASSIGNING_VERB.test(prefix)) return false;
  if (/^pin$/i.test(noun)) return link !== "" && /^\d{4,12}$/.test(value) && (isStated || noun === "PIN");
  if (!isPasswordNoun(noun)) return isStated && value.length >= 6 && isMixed(value);
  // The next word is an argument after the programs `passwd` and `pwd`, and a type after an identifier.
  const isCode = /^p(?:ass)?wd$/i.test(noun) || prefix.endsWith("_");
  if (link === "") return !isCode && isMixed(value) && !ISSUE_REFERENCE.test(value);
  if (isMixed(value) || /^\d{4,}$/.test(value)) return true;
  // A possessive has the same form as `'s`, and `pwd` may be a directory.
  if (link.startsWith("'") || /^pwd$/i.test(noun)) return false;
  if (isQuoted) return /^\p{L}[\p{L}\d !@#$%^&*-]*$/u.test(value) && !PREDICATE.test(value);
  return (
    isStated &&
    /^(?:[.,;]|["')]?\s*$|\r?\n| (?:and|but|so|then) )/.test(suffix) &&
    isPlainWord(value.replace(/^\$(?!.*(?:pass|pw|secret))/i, "s"))
  );
}

function isPasswordNoun(noun: string): boolean {
  return /^p(?:ass|w)/i.test(noun);
}

function findNewValue(text: string, offset: number): Candidate[] {
  NEW_VALUE.lastIndex = offset;
  const match = NEW_VALUE.exec(text);
  if (!match) return [];
  const [start] = match.indices![1]!;
  return [{ label: "password", start, end: start + match[1]!.replace(CLOSING_PUNCTUATION, "").length }];
}

function findInvertedStatements(text: string): Candidate[] {
  if (!/ (?:as|is) \w+ (?:\w+ )?password/i.test(text)) return [];
  return Array.from(text.matchAll(INVERTED_STATEMENT)).flatMap(({ groups, indices }) => {
    const [start, end] = indices!.groups!.value!;
    return isMixed(groups!.value!) && !isNonSecret(groups!.value!) ? { label: "password", start, end } : [];
  });
}

/** Whether `value` mixes letters with digits or symbols, and is neither code, a location nor a technical term. */
function isMixed(value: string): boolean {
  return (
    /^(?:[^\s$<{[(%=-]|[$%=](?=\S{6}))\S*$/.test(value) &&
    /\p{L}/u.test(value) &&
    /\d|\w[!@#$%^&*+]+\w/.test(value) &&
    !/:\/\/|\w\(|\$\{|\.[a-z]{2,4}$/.test(value) &&
    !isTechnicalTerm(value)
  );
}

/** Whether `value` is one word that is no `PREDICATE`, or a passphrase such as `correct-horse-battery`. */
function isPlainWord(value: string): boolean {
  if (/^\p{L}{4,}(?:-\p{L}{4,}){2,}$/u.test(value)) return true;
  return /^\p{L}{5,}!?$/u.test(value) && !PREDICATE.test(value.toLowerCase().replace("!", ""));
}
